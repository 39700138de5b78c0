// Times CUB on the benchmark's cases, by the method of ../common/mod.rs.
//
// Each case runs as plain launches and as a captured graph, and the faster one is reported.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include <cub/cub.cuh>
#include <thrust/iterator/transform_iterator.h>

using Words = std::vector<uint32_t>;

static cudaStream_t stream;
static std::vector<std::string> filters;

static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA failed: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

static bool selected(const std::string &name) {
    auto matches = [&](const std::string &filter) { return name.find(filter) != std::string::npos; };
    return filters.empty() || std::any_of(filters.begin(), filters.end(), matches);
}

static Words random_words(size_t len) {
    Words words(len);
    for (size_t index = 0; index < len; index++) {
        uint64_t z = (index + 1) * 0x9e3779b97f4a7c15ull;
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
        z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
        words[index] = (z ^ (z >> 31)) >> 32;
    }
    return words;
}

template <typename T> struct DeviceArray {
    T *data;
    explicit DeviceArray(size_t len) { check(cudaMalloc(&data, std::max<size_t>(len, 1) * sizeof(T))); }
    explicit DeviceArray(const std::vector<T> &values) : DeviceArray(values.size()) {
        check(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() { cudaFree(data); }
    std::vector<T> first(size_t len) const {
        std::vector<T> values(len);
        check(cudaMemcpy(values.data(), data, len * sizeof(T), cudaMemcpyDeviceToHost));
        return values;
    }
};

static double batch_microseconds(const std::function<void()> &batch) {
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    check(cudaEventRecord(start, stream));
    batch();
    check(cudaEventRecord(end, stream));
    check(cudaEventSynchronize(end));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(end));
    return 1e3 * milliseconds;
}

static double median_microseconds(const std::function<void()> &batch) {
    for (double spent = 0; spent < 500e3;) spent += batch_microseconds(batch);
    std::vector<double> samples(9);
    for (double &sample : samples) sample = batch_microseconds(batch);
    std::sort(samples.begin(), samples.end());
    return samples[samples.size() / 2];
}

// `call` follows CUB's habit: with no scratch, it only says how much it needs.
static double call_microseconds(const std::function<cudaError_t(void *, size_t &)> &call) {
    size_t bytes = 0;
    check(call(nullptr, bytes));
    DeviceArray<char> scratch(bytes);
    int calls = 8;
    auto launches = [&] {
        for (int made = 0; made < calls; made++) check(call(scratch.data, bytes));
    };
    batch_microseconds(launches);
    calls = std::clamp(int(20e3 * calls / batch_microseconds(launches)), 1, 2000);

    cudaGraph_t graph;
    cudaGraphExec_t replay;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launches();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&replay, graph));
    double best = std::min(median_microseconds(launches), median_microseconds([&] { check(cudaGraphLaunch(replay, stream)); }));
    check(cudaGraphExecDestroy(replay));
    check(cudaGraphDestroy(graph));
    return best / calls;
}

static void report(const std::string &name, double microseconds, bool is_right) {
    if (!is_right) {
        fprintf(stderr, "%s: cub gave a wrong answer\n", name.c_str());
        exit(1);
    }
    printf("%s\tcub\t%.2f\n", name.c_str(), microseconds);
    fflush(stdout);
}

struct IsOdd {
    __host__ __device__ bool operator()(uint32_t x) const { return x & 1; }
};

struct OutputCount {
    __host__ __device__ uint32_t operator()(uint32_t x) const { return (x & 3) == 0 ? (x >> 2) % 6 : 0; }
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
    report(name, microseconds, output.first(words.size()) == expected);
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
    report(name, microseconds, is_right);
}

static void reduce(const std::string &name, const Words &words) {
    DeviceArray<uint32_t> input(words), sum(1);
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, input.data, sum.data, int(words.size()), stream);
    });
    uint32_t expected = 0;
    for (uint32_t x : words) expected += x;
    report(name, microseconds, sum.first(1)[0] == expected);
}

static void filter(const std::string &name, const Words &words) {
    DeviceArray<uint32_t> input(words), output(words.size()), count(1);
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceSelect::If(scratch, bytes, input.data, output.data, count.data, int(words.size()), IsOdd(), stream);
    });
    Words expected;
    std::copy_if(words.begin(), words.end(), std::back_inserter(expected), IsOdd());
    report(name, microseconds, output.first(count.first(1)[0]) == expected);
}

// The counts are computed inside the scan, so they are never stored.
static void emit(const std::string &name, const Words &words) {
    Words expected;
    for (uint32_t x : words)
        for (uint32_t j = 0; j < OutputCount()(x); j++) expected.push_back(x + j);
    int len = words.size();
    DeviceArray<uint32_t> input(words), offsets(len), output(expected.size());
    auto counts = thrust::make_transform_iterator(input.data, OutputCount());
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        check(cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, offsets.data, len, stream));
        if (scratch) fill<<<(len + 255) / 256, 256, 0, stream>>>(input.data, offsets.data, output.data, len);
        return cudaGetLastError();
    });
    report(name, microseconds, output.first(expected.size()) == expected);
}

int main(int argc, char **argv) {
    filters.assign(argv + 1, argv + argc);
    check(cudaStreamCreate(&stream));
    printf("# CUB %d.%d.%d\n", CUB_MAJOR_VERSION, CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
    const std::pair<std::string, void (*)(const std::string &, const Words &)> jobs[] = {
        {"scan/u32", scan_words}, {"scan/f32", scan_floats}, {"reduce/u32", reduce}, {"filter/half", filter}, {"emit/0-5", emit},
    };
    for (int power : {16, 20, 24, 28}) {
        Words words;
        for (auto &[job, run] : jobs) {
            std::string name = job + "/2^" + std::to_string(power);
            if (!selected(name)) continue;
            if (words.empty()) words = random_words(size_t(1) << power);
            run(name, words);
        }
    }
}
