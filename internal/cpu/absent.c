// The kernels of other kinds of processor.
#include <stddef.h>

#include "kernel.h"

#ifndef __x86_64__
const struct kernel *const twofold_avx512 = NULL, *const twofold_avx2 = NULL;
const struct byte_kernel *const twofold_avx512_bytes = NULL, *const twofold_avx2_bytes = NULL;
#endif

#ifndef __aarch64__
const struct kernel *const twofold_neon = NULL;
const struct byte_kernel *const twofold_neon_bytes = NULL;
#endif
