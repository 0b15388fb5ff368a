// What this processor has. Go's own package for that is in another module, and package rr must need none.
#include "kernel.h"

#if defined(__x86_64__)
#include <cpuid.h>

// Older compilers do not know this feature by name.
static bool has_avx_vnni(void) {
	enum { LEAF = 7, SUBLEAF = 1, AVX_VNNI = 1 << 4 };
	unsigned a, b, c, d;
	return __get_cpuid_count(LEAF, SUBLEAF, &a, &b, &c, &d) && (a & AVX_VNNI);
}

struct features twofold_features(void) {
	// Unlike cpuid, these also ask whether the operating system saves the wide registers.
	bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
	return (struct features){
	    .avx2 = avx2,
	    .avx_vnni = avx2 && has_avx_vnni(),
	    .avx512_vnni = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vnni"),
	};
}

#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

struct features twofold_features(void) {
	return (struct features){.neon_dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0};
}

#elif defined(__aarch64__) && defined(__APPLE__)

// Every Mac with an Arm processor has the dot products.
struct features twofold_features(void) { return (struct features){.neon_dot = true}; }

#else

struct features twofold_features(void) { return (struct features){0}; }

#endif
