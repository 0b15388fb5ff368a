// The block of format 2 in bytes, compiled once for each instruction set that has dot products of them. The including
// file supplies what body.h asks for, and:
//
//	to_bytes           puts the low bytes of two vectors' lanes side by side, and leaves anything above them
//	UNSIGNED_OPERANDS  defined if add_products takes the bytes of x as unsigned; weights are always signed
#include "exact.h"
#include "product.h"
#include "tokens.h"
#include "window.h"
#include "convolution.h"
#include "attention.h"
#include "block.h"

static const struct byte_kernel kernel = {block, ACTIVATION_OFFSET};
