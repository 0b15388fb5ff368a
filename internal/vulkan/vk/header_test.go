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

// renamed lets our declarations stand beside Khronos's.
func renamed(source string) string { return vulkanName.ReplaceAllString(source, "Our$1") }

// expressionsOf lists the constants, sizes and offsets that a header defines.
func expressionsOf(header string) (all []string) {
	for _, match := range constant.FindAllStringSubmatch(header, -1) {
		all = append(all, match[1])
	}
	for _, match := range structure.FindAllStringSubmatch(header, -1) {
		body, name := match[1], match[2]
		all = append(all, fmt.Sprintf("sizeof(%s)", name))
		for _, member := range field.FindAllStringSubmatch(body, -1) {
			if !strings.HasPrefix(member[1], "unused") {
				all = append(all, fmt.Sprintf("offsetof(%s, %s)", name, member[1]))
				all = append(all, fmt.Sprintf("sizeof(((%s *)0)->%s)", name, member[1]))
			}
		}
	}
	return all
}

const checkFunctions = `
#define CHECK(result, name, parameters) \
	_Static_assert(__builtin_types_compatible_p(PFN_##name, result(*) parameters), #name);
VK_FUNCTIONS(CHECK)
`

// compareHeader compiles our declarations beside Khronos's, with an assertion for each of them.
func compareHeader(t *testing.T, header, functions string) error {
	t.Helper()
	var c strings.Builder
	c.WriteString("#define VK_USE_64_BIT_PTR_DEFINES 0\n#include <vulkan/vulkan_core.h>\n")
	c.WriteString(renamed(header) + functions + checkFunctions)
	for _, expression := range expressionsOf(header) {
		fmt.Fprintf(&c, "_Static_assert(%s == %s, %[1]q);\n", expression, renamed(expression))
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
	testenv.Extra(t, "matrix and dot product kernels")
	header := readText(t, "constants.h") + readText(t, "vulkan.h")
	functions := readText(t, "functions.h")
	if err := compareHeader(t, header, functions); err != nil {
		t.Fatalf("against the headers in $VULKAN_HEADERS: %v", err)
	}
	for right, wrong := range map[string]string{
		"VK_QUEUE_COMPUTE_BIT 0x2":                  "VK_QUEUE_COMPUTE_BIT 0x4",
		"srcOffset;\n\tuint64_t dstOffset;":         "dstOffset;\n\tuint64_t srcOffset;",
		"vkCmdDispatch, (VkCommandBuffer, uint32_t": "vkCmdDispatch, (VkCommandBuffer, uint64_t",
	} {
		spoil := strings.NewReplacer(right, wrong).Replace
		if compareHeader(t, spoil(header), spoil(functions)) == nil {
			t.Errorf("the check accepts %q", wrong)
		}
	}
}
