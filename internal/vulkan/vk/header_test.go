package vk

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"twofold/internal/dev/testenv"
)

var (
	vulkanName = regexp.MustCompile(`\b(Vk|VK_)`)
	constant   = regexp.MustCompile(`#define (VK_\w+) `)
	structure  = regexp.MustCompile(`(?s)typedef (?:struct|union) \{(.*?)\} (\w+);`)
	field      = regexp.MustCompile(`(\w+)(?:\[\d+\])?;`)
)

// compareHeader compiles our declarations, renamed, beside Khronos's, with an assertion for each of them.
func compareHeader(t *testing.T, header, functions string) error {
	t.Helper()
	var c strings.Builder
	c.WriteString("#define VK_USE_64_BIT_PTR_DEFINES 0\n#include <vulkan/vulkan_core.h>\n")
	c.WriteString(vulkanName.ReplaceAllString(header, "Our$1") + functions)
	c.WriteString("#define CHECK(r, name, p) _Static_assert(__builtin_types_compatible_p(PFN_##name, r(*) p), #name);\n")
	c.WriteString("VK_FUNCTIONS(CHECK)\n")
	same := func(expression string) {
		fmt.Fprintf(&c, "_Static_assert(%s == %s, %q);\n", expression, vulkanName.ReplaceAllString(expression, "Our$1"), expression)
	}
	for _, m := range constant.FindAllStringSubmatch(header, -1) {
		same(m[1])
	}
	for _, m := range structure.FindAllStringSubmatch(header, -1) {
		same("sizeof(" + m[2] + ")")
		for _, f := range field.FindAllStringSubmatch(m[1], -1) {
			if !strings.HasPrefix(f[1], "unused") {
				same(fmt.Sprintf("offsetof(%s, %s)", m[2], f[1]))
				same(fmt.Sprintf("sizeof(((%s *)0)->%s)", m[2], f[1]))
			}
		}
	}
	for result, name := range resultNames {
		fmt.Fprintf(&c, "_Static_assert(%s == %d, %[1]q);\n", name, int32(result))
	}

	arguments := []string{"-fsyntax-only", "-xc", "-"}
	if folder := os.Getenv("VULKAN_HEADERS"); folder != "" {
		arguments = append(arguments, "-I", folder)
	}
	cc := exec.CommandContext(t.Context(), testenv.Tool(t, "cc"), arguments...)
	cc.Stdin = strings.NewReader(c.String())
	if out, err := cc.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

func readText(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestHeaderMatchesKhronos(t *testing.T) {
	header, functions := readText(t, "vulkan.h"), readText(t, "functions.h")
	if err := compareHeader(t, header, functions); err != nil {
		t.Fatalf("against the headers in $VULKAN_HEADERS: %v", err)
	}
	for _, fault := range [][2]string{
		{"VK_QUEUE_COMPUTE_BIT 2", "VK_QUEUE_COMPUTE_BIT 4"},
		{"uint64_t srcOffset; uint64_t dstOffset;", "uint64_t dstOffset; uint64_t srcOffset;"},
		{"vkCmdDispatch, (VkCommandBuffer, uint32_t", "vkCmdDispatch, (VkCommandBuffer, uint64_t"},
	} {
		if compareHeader(t, strings.Replace(header, fault[0], fault[1], 1), strings.Replace(functions, fault[0], fault[1], 1)) == nil {
			t.Errorf("the check accepts %q", fault[1])
		}
	}
}
