// The network in 16-bit integers, compiled once for each instruction set. A header with the name of a file of package
// reference or exact mirrors that file. The including file supplies, after vector.h:
//
//	operand, to_operand    a vector of packed words, in the form that add_products wants
//	add_products           adds to each lane's sum its PACK operands, each times that of one packed word of weights
//	to_pairs               joins the low halves of two vectors' lanes
//	min_floats, max_floats, min_ints, max_ints
#include "exact.h"
#include "product.h"
#include "tokens.h"
#include "pairs.h"
#include "window.h"
#include "winograd.h"
#include "attention.h"
#include "block.h"
#include "levels.h"
#include "pixels.h"

#include "temporal_numbers.h"

#include "temporal_gather.h"
#include "temporal_head.h"
#include "temporal_warp.h"

FUNCTION void run(const struct stage *s, const void *weights, uint8_t *arena, int x, int y) {
	if (s->kind == BLOCK) {
		block(s, weights, arena, x, y);
		return;
	}
	// The unit is a run of the smaller grid's tokens.
	int width = s->kind == GATHER || s->kind == MERGE ? s->out.width : s->in.width;
	for (int left = x * UNIT; left < (x + 1) * UNIT && left < width; left += STRIP) {
		switch (s->kind) {
		case GATHER: gather(s, weights, arena, left, y); break;
		case MERGE: merge(s, weights, arena, left, y); break;
		case EXPAND: expand(s, weights, arena, left, y); break;
		case HEAD: head(s, weights, arena, left, y); break;
		case WARP: warp(s, arena, left, y); break;
		case TEMPORAL_GATHER: temporal_gather(s, weights, arena, left, y); break;
		case TEMPORAL_HEAD: temporal_head(s, weights, arena, left, y); break;
		}
	}
}

FUNCTION float probe(int rounds, float factor) {
	floats sums[PROBE_SUMS];
	UNROLLED
	for (int i = 0; i < PROBE_SUMS; i++) {
		sums[i] = all_floats(i);
	}
	for (int round = 0; round < rounds; round++) {
		UNROLLED
		for (int i = 0; i < PROBE_SUMS; i++) {
			sums[i] = sums[i] * factor + factor;
		}
	}
	// Every lane enters the result, or the compiler could leave some out.
	floats total = all_floats(0);
	UNROLLED
	for (int i = 0; i < PROBE_SUMS; i++) {
		total += sums[i];
	}
	float result = 0;
	for (int lane = 0; lane < LANES; lane++) {
		result += total[lane];
	}
	return result;
}

static const struct kernel kernel = {run, probe, LANES};
