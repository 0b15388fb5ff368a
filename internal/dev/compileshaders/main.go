// Compileshaders brings the generated files of rr/shaders up to date. scripts/compile_shaders.sh runs it.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"twofold/internal/vulkan/kernels"
)

var check = flag.Bool("check", false, "change nothing, and fail if a file is out of date")

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Arg(0)); err != nil {
		log.Fatal(err)
	}
}

func run(folder string) error {
	if err := update(filepath.Join(folder, "common", "interface.glsl"), []byte(kernels.InterfaceGLSL())); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "shaders")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	var wanted []string
	var compiling errgroup.Group
	compiling.SetLimit(runtime.GOMAXPROCS(0))
	for _, module := range kernels.Modules() {
		path := filepath.Join(folder, module.File())
		wanted = append(wanted, path)
		compiling.Go(func() error {
			spirv, err := compile(module, folder, scratch)
			if err != nil {
				return err
			}
			return update(path, spirv)
		})
	}
	if err := compiling.Wait(); err != nil {
		return err
	}
	return removeOthers(filepath.Join(folder, "spv"), wanted)
}

// compile uses no optimiser. The drivers have their own, and what they get keeps every NoContraction where the source
// put it.
func compile(module kernels.Module, folder, scratch string) ([]byte, error) {
	output := filepath.Join(scratch, module.Name)
	target := []string{"--target-env", fmt.Sprintf("vulkan1.%d", module.Vulkan.Minor())}
	var defines []string
	for _, define := range module.Defines {
		defines = append(defines, "-D"+define)
	}
	source := filepath.Join(folder, module.Source)
	arguments := slices.Concat(target, defines, []string{"--quiet", "-g0", "-o", output, source})
	if said, err := exec.Command("glslangValidator", arguments...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: glslangValidator: %w\n%s", module.Name, err, said)
	}
	spirv, err := os.ReadFile(output)
	if err != nil {
		return nil, err
	}
	spirv = kernels.MarkFMAs(spirv)

	validator := exec.Command("spirv-val", append(target, "-")...)
	validator.Stdin = bytes.NewReader(spirv)
	if said, err := validator.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: spirv-val: %w\n%s", module.Name, err, said)
	}
	return spirv, nil
}

func update(path string, contents []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, contents) {
		return nil
	}
	if *check {
		return fmt.Errorf("%s is out of date: run scripts/compile_shaders.sh", path)
	}
	return os.WriteFile(path, contents, 0o666)
}

func removeOthers(folder string, wanted []string) error {
	present, err := filepath.Glob(filepath.Join(folder, "*"))
	for _, path := range present {
		switch {
		case slices.Contains(wanted, path):
		case *check:
			return fmt.Errorf("%s belongs to no variant: run scripts/compile_shaders.sh", path)
		default:
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
