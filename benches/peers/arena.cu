// The usual CUDA answers to an array of its own size for each thread, and to appending.

#include <cub/cub.cuh>
#include <thrust/iterator/transform_iterator.h>

#include "timing.cuh"

constexpr int THREADS = 1 << 20, PADDED = 104;

template <bool HEAVY_TAIL> struct WordsOf {
    __host__ __device__ uint32_t operator()(uint32_t x) const {
        return HEAVY_TAIL && x % 1000 == 0 ? x / 1000 % 16384 + 1 : 4 * (2 + x % 25);
    }
};

__host__ __device__ uint32_t fill_and_sum(uint32_t x, uint32_t len, uint32_t *array, int spacing = 1) {
    for (uint32_t j = 0; j < len; j++) array[j * spacing] = x ^ j;
    uint32_t sum = 0;
    for (uint32_t j = len; j > 0; j--) sum = sum * 3 + array[(j - 1) * spacing];
    return sum;
}

template <bool HEAVY_TAIL>
__global__ void preallocated(const uint32_t *input, const uint32_t *offsets, uint32_t *pool, uint32_t *sums) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    sums[index] = fill_and_sum(input[index], WordsOf<HEAVY_TAIL>()(input[index]), pool + offsets[index]);
}

__global__ void padded_local(const uint32_t *input, uint32_t *sums) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t array[PADDED];
    sums[index] = fill_and_sum(input[index], WordsOf<false>()(input[index]), array);
}

__global__ void padded_shared(const uint32_t *input, uint32_t *sums) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    __shared__ uint32_t arrays[PADDED * 64];
    sums[index] = fill_and_sum(input[index], WordsOf<false>()(input[index]), arrays + threadIdx.x, 64);
}

__global__ void from_the_heap(const uint32_t *input, uint32_t *sums) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    uint32_t len = WordsOf<false>()(input[index]), *array = static_cast<uint32_t *>(malloc(4 * len));
    sums[index] = array ? fill_and_sum(input[index], len, array) : 0;
    free(array);
}

// The total is known beforehand, so no time goes to reading it back or to allocating.
template <bool HEAVY_TAIL> static void scratch(const std::string &name) {
    if (!selected(name)) return;
    Words words = random_words(THREADS), expected, array(16384);
    size_t total = 0;
    for (uint32_t x : words) {
        expected.push_back(fill_and_sum(x, WordsOf<HEAVY_TAIL>()(x), array.data()));
        total += WordsOf<HEAVY_TAIL>()(x);
    }
    DeviceArray<uint32_t> input(words), offsets(THREADS), pool(total), sums(THREADS);
    auto finish = [&](const char *implementation, double microseconds) {
        report(name, implementation, microseconds, sums.first(THREADS) == expected);
        check(cudaMemset(sums.data, 0, 4 * THREADS));
    };
    auto lens = thrust::make_transform_iterator(input.data, WordsOf<HEAVY_TAIL>());
    finish("cuda-prealloc", call_microseconds([&](void *scratch, size_t &bytes) {
        check(cub::DeviceScan::ExclusiveSum(scratch, bytes, lens, offsets.data, THREADS, stream));
        if (scratch) preallocated<HEAVY_TAIL><<<THREADS / 256, 256, 0, stream>>>(input.data, offsets.data, pool.data, sums.data);
        return cudaGetLastError();
    }));
    if (HEAVY_TAIL) return;
    finish("cuda-local", launch_microseconds([&] { padded_local<<<THREADS / 256, 256, 0, stream>>>(input.data, sums.data); }));
    finish("cuda-shared", launch_microseconds([&] { padded_shared<<<THREADS / 64, 64, 0, stream>>>(input.data, sums.data); }));
    finish("cuda-malloc", launch_microseconds([&] { from_the_heap<<<THREADS / 256, 256, 0, stream>>>(input.data, sums.data); }));
}

// Threads with nothing to add ask for nothing.
__global__ void append_each(const uint32_t *input, uint32_t *len, uint32_t *output) {
    uint32_t x = input[blockIdx.x * blockDim.x + threadIdx.x], count = OutputCount()(x);
    if (count == 0) return;
    uint32_t start = atomicAdd(len, count);
    for (uint32_t j = 0; j < count; j++) output[start + j] = x + j;
}

static void append(const std::string &name) {
    if (!selected(name)) return;
    Words words = random_words(1 << 24), expected = few_values(words);
    DeviceArray<uint32_t> input(words), len(1), output(expected.size());
    double microseconds = launch_microseconds([&] {
        check(cudaMemsetAsync(len.data, 0, 4, stream));
        append_each<<<words.size() / 256, 256, 0, stream>>>(input.data, len.data, output.data);
    });
    Words found = output.first(len.first(1)[0]);
    std::sort(found.begin(), found.end());
    std::sort(expected.begin(), expected.end());
    report(name, "cuda-atomic", microseconds, found == expected);
}

int main(int argc, char **argv) {
    check(cudaDeviceSetLimit(cudaLimitMallocHeapSize, size_t(1) << 30));
    start(argc, argv);
    scratch<false>("scratch/2-26/2^20");
    scratch<true>("scratch/heavy-tail/2^20");
    append("append/0-5/2^24");
}
