/* Fits a module of SPIR-V to a device. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

/* After the module's header, each instruction begins with a word that gives its length and its kind:
 *
 *     bit  31            16 15             0
 *         [ length in words |    opcode     ]
 */
enum { HEADER_WORDS = 5, OP_LOOP_MERGE = 246, LOOP_UNROLL = 1, LOOP_DONT_UNROLL = 2 };

void tfvk_roll_loops(uint32_t *spirv, size_t count) {
	for (size_t at = HEADER_WORDS; at < count; at += spirv[at] >> 16) {
		uint32_t *last_operand = &spirv[at + (spirv[at] >> 16) - 1];
		if ((spirv[at] & 0xffff) == OP_LOOP_MERGE && *last_operand == LOOP_UNROLL) {
			*last_operand = LOOP_DONT_UNROLL;
		}
	}
}

uint32_t *tfvk_spirv_of(const tfvk_module *module, const tfvk_abilities *abilities, uint32_t *count) {
	tfvk_words head = module->heads[abilities->features & TFVK_ROUNDINGS];
	*count = head.count + module->body.count;
	uint32_t *spirv = calloc(*count, sizeof *spirv);
	if (spirv == NULL) {
		return NULL;
	}
	memcpy(spirv, head.words, head.count * sizeof *spirv);
	memcpy(spirv + head.count, module->body.words, module->body.count * sizeof *spirv);
	if (abilities->software) {
		tfvk_roll_loops(spirv, *count);
	}
	return spirv;
}
