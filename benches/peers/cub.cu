// Times CUB on the benchmark's flat cases.

#include <numeric>

#include <cub/cub.cuh>
#include <thrust/iterator/transform_iterator.h>

#include "timing.cuh"

struct IsOdd {
    __host__ __device__ bool operator()(uint32_t x) const { return x & 1; }
};

__global__ void fill(const uint32_t *input, const uint32_t *offsets, uint32_t *output, int len) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= len) return;
    uint32_t x = input[index], count = OutputCount()(x), offset = offsets[index];
    for (uint32_t j = 0; j < count; j++) output[offset + j] = x + j;
}

static void scan_words(const std::string &name, const Words &words) {
    DeviceArray<uint32_t> input(words), output(words.size());
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, input.data, output.data, int(words.size()), stream);
    });
    Words expected = words;
    for (size_t index = 1; index < expected.size(); index++) expected[index] += expected[index - 1];
    report(name, "cub", microseconds, output.first(words.size()) == expected);
}

static void scan_floats(const std::string &name, const Words &words) {
    std::vector<float> floats(words.size());
    std::transform(words.begin(), words.end(), floats.begin(), [](uint32_t x) { return float(x >> 8) / (1 << 24); });
    DeviceArray<float> input(floats), output(floats.size());
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, input.data, output.data, int(floats.size()), stream);
    });
    std::vector<float> sums = output.first(floats.size());
    double exact = 0;
    bool is_right = true;
    for (size_t index = 0; index < floats.size(); index++) {
        exact += floats[index];
        is_right &= std::abs(sums[index] - exact) <= 1e-3 * exact;
    }
    report(name, "cub", microseconds, is_right);
}

static void reduce(const std::string &name, const Words &words) {
    DeviceArray<uint32_t> input(words), sum(1);
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, input.data, sum.data, int(words.size()), stream);
    });
    uint32_t expected = 0;
    for (uint32_t x : words) expected += x;
    report(name, "cub", microseconds, sum.first(1)[0] == expected);
}

static void filter(const std::string &name, const Words &words) {
    DeviceArray<uint32_t> input(words), output(words.size()), count(1);
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, input.data, output.data, count.data, int(words.size()), IsOdd(), stream);
    });
    Words expected;
    std::copy_if(words.begin(), words.end(), std::back_inserter(expected), IsOdd());
    report(name, "cub", microseconds, output.first(count.first(1)[0]) == expected);
}

// The counts are computed inside the scan, so they are never stored.
static void emit(const std::string &name, const Words &words) {
    Words expected = few_values(words);
    int len = words.size();
    DeviceArray<uint32_t> input(words), offsets(len), output(expected.size());
    auto counts = thrust::make_transform_iterator(input.data, OutputCount());
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        check(cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, offsets.data, len, stream));
        if (scratch) fill<<<(len + 255) / 256, 256, 0, stream>>>(input.data, offsets.data, output.data, len);
        return cudaGetLastError();
    });
    report(name, "cub", microseconds, output.first(expected.size()) == expected);
}

static void sort_keys(const std::string &name, const Words &words) {
    DeviceArray<uint32_t> input(words), output(words.size());
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, input.data, output.data, int(words.size()), 0, 32, stream);
    });
    Words expected = words;
    std::sort(expected.begin(), expected.end());
    report(name, "cub", microseconds, output.first(words.size()) == expected);
}

static void sort_pairs(const std::string &name, const Words &words) {
    Words expected(words.size());
    std::iota(expected.begin(), expected.end(), 0);
    DeviceArray<uint32_t> keys(words), indices(expected), sorted(words.size()), moved(words.size());
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data, sorted.data, indices.data, moved.data, int(words.size()), 0, 32, stream);
    });
    std::stable_sort(expected.begin(), expected.end(), [&](uint32_t a, uint32_t b) { return words[a] < words[b]; });
    report(name, "cub", microseconds, moved.first(words.size()) == expected);
}

int main(int argc, char **argv) {
    start(argc, argv);
    printf("# CUB %d.%d.%d\n", CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
    const std::pair<std::string, void (*)(const std::string &, const Words &)> jobs[] = {
        {"scan/u32", scan_words}, {"scan/f32", scan_floats}, {"reduce/u32", reduce}, {"filter/half", filter}, {"emit/0-5", emit},
        {"sort/keys", sort_keys}, {"sort/pairs", sort_pairs},
    };
    for (int power : {16, 20, 24, 28}) {
        Words words;
        for (auto &[job, run] : jobs) {
            std::string name = job + "/2^" + std::to_string(power);
            // The CPU would take minutes to check the largest sorts.
            if (!selected(name) || (power > 24 && job.rfind("sort", 0) == 0)) continue;
            if (words.empty()) words = random_words(size_t(1) << power);
            run(name, words);
        }
    }
}
