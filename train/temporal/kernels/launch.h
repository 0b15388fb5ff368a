// Runs a kernel once for each input pixel of a batch of frames: on the GPU under nvcc, and in a loop otherwise.
//
// A kernel is a struct of pointers with a call operator. No thread waits for another, so both ways give one result,
// apart from the order in which gradients are added.
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#include <cuda_fp16.h>
#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
typedef __half Half;
#else
#define DEVICE inline
#define UNROLL _Pragma("GCC unroll 16")
typedef _Float16 Half;
#endif

// Place is one input pixel of one frame of the batch, and the frames' size.
struct Place {
	int frame, x, y;
	int width, height;

	DEVICE int64_t index() const { return (int64_t(frame) * height + y) * width + x; }
};

DEVICE int least(int a, int b) { return a < b ? a : b; }
DEVICE int most(int a, int b) { return a > b ? a : b; }
DEVICE int clamp(int value, int low, int high) { return least(most(value, low), high); }
DEVICE float clamp(float value, float low, float high) { return fminf(fmaxf(value, low), high); }

template <class To, class From> DEVICE To bitCast(From from) {
	To to;
	memcpy(&to, &from, sizeof to);
	return to;
}

// accumulate adds to a value that other threads add to as well.
DEVICE void accumulate(float &total, float term) {
#ifdef __CUDACC__
	if (term != 0) {
		atomicAdd(&total, term);
	}
#else
	total += term;
#endif
}

#ifdef __CUDACC__
constexpr int THREADS = 128;

template <class Kernel> __global__ void __launch_bounds__(THREADS) eachPixel(Kernel kernel, int width, int height) {
	int pixel = blockIdx.x * THREADS + threadIdx.x;
	if (pixel < width * height) {
		kernel(Place{int(blockIdx.y), pixel % width, pixel / width, width, height});
	}
}
#endif

// launch fills a kernel's fields from pointers, in order, and runs it. It returns null or an error's text.
template <class Kernel> const char *launch(void **pointers, int count, const int *size, [[maybe_unused]] void *stream) {
	Kernel kernel;
	if (count * sizeof(void *) != sizeof kernel) {
		return "wrong number of arrays";
	}
	memcpy(&kernel, pointers, sizeof kernel);
	int frames = size[0], height = size[1], width = size[2];
#ifdef __CUDACC__
	dim3 blocks((width * height + THREADS - 1) / THREADS, frames);
	eachPixel<<<blocks, THREADS, 0, cudaStream_t(stream)>>>(kernel, width, height);
	cudaError_t error = cudaGetLastError();
	return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
#else
	for (int frame = 0; frame < frames; frame++) {
		for (int pixel = 0; pixel < width * height; pixel++) {
			kernel(Place{frame, pixel % width, pixel / width, width, height});
		}
	}
	return nullptr;
#endif
}

#define EXPORT(Kernel)                                                                                                 \
	extern "C" const char *launch##Kernel(void **pointers, int count, const int *size, void *stream) {                 \
		return launch<Kernel>(pointers, count, size, stream);                                                          \
	}
