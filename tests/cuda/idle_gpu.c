/* A GPU that holds memory and computes nothing. Every function not given here just succeeds.
 *
 * With it, ONNX Runtime's real CUDA provider loads, places nodes, checks shapes and binds buffers.
 * IDLE_GPU_MB is its memory, and IDLE_GPU_SM its compute capability, as in 80.
 */
#include <stdlib.h>
#include <string.h>

enum { cudaErrorMemoryAllocation = 2, cudaDevAttrMaxSharedMemoryPerBlockOptin = 97 };

/* The first fields of cudaDeviceProp, as CUDA 13 lays them out. */
struct properties {
    char name[256], uuid[16], luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize;
    size_t memPitch;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    size_t totalConstMem;
    int major, minor;
    size_t textureAlignment, texturePitchAlignment;
    int multiProcessorCount;
};

static size_t used;

static size_t setting(const char *name, size_t otherwise) {
    const char *given = getenv(name);
    return given ? strtoul(given, NULL, 10) : otherwise;
}

static size_t capacity(void) { return setting("IDLE_GPU_MB", 4096) << 20; }

int cudaGetDeviceCount(int *count) { return *count = 1, 0; }
int cudaGetDevice(int *device) { return *device = 0; }
int cudaMemGetInfo(size_t *left, size_t *all) { return *left = (*all = capacity()) - used, 0; }

int cudaGetDeviceProperties(struct properties *found, int device) {
    int sm = setting("IDLE_GPU_SM", 80);
    *found = (struct properties){
        .name = "Idle GPU", .totalGlobalMem = capacity(), .sharedMemPerBlock = 48 << 10,
        .warpSize = 32, .maxThreadsPerBlock = 1024, .maxThreadsDim = {1024, 1024, 64},
        .maxGridSize = {0x7fffffff, 65535, 65535}, .major = sm / 10, .minor = sm % 10,
        .multiProcessorCount = 40,
    };
    return 0;
}

/* Attention loads only the kernels whose shared memory fits. These are Turing's, the A100's, and
 * that of the other cards of Ampere and Ada. */
int cudaDeviceGetAttribute(int *value, int attribute, int device) {
    int sm = setting("IDLE_GPU_SM", 80), shared_kb = sm == 75 ? 64 : sm == 80 ? 163 : 99;
    return *value = attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin ? shared_kb << 10 : 1, 0;
}

/* Nothing is given back, so that a test can take the rest of the memory and keep it. */
int cudaMalloc(void **place, size_t size) {
    if (used + size > capacity()) return cudaErrorMemoryAllocation;
    used += size;
    *place = (void *)(((size_t)calloc(size + 256, 1) + 255) & ~(size_t)255);
    return 0;
}

int cudaMallocHost(void **place, size_t size) { return !(*place = calloc(size, 1)); }
int cudaMemcpy(void *to, const void *from, size_t size) { return memmove(to, from, size), 0; }
int cudaMemcpyAsync(void *to, const void *from, size_t size) { return cudaMemcpy(to, from, size); }

/* A null handle would mean that there is none. */
int cudaStreamCreateWithFlags(void **handle) { return *handle = &used, 0; }
int cublasCreate_v2(void **handle) { return *handle = &used, 0; }
int cudnnCreate(void **handle) { return *handle = &used, 0; }
int cublasLtCreate(void **handle) { return *handle = &used, 0; }

const char *cudaGetErrorString(int error) {
    return error == cudaErrorMemoryAllocation ? "out of memory" : "unknown error";
}
