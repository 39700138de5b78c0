// Times CUB and plain CUDA on the benchmark's cases in rows.

#include <cub/cub.cuh>
#include <thrust/iterator/discard_iterator.h>

#include "timing.cuh"

constexpr uint32_t LEN = 1 << 26;

// The twin of `row_offsets` in ../common/mod.rs.
static Words row_offsets(const std::string &shape) {
    Words offsets{0};
    const bool tiny = shape == "0-5", small = shape == "2-26", medium = shape == "0-512", heavy = shape == "power-law";
    while (offsets.back() < LEN) {
        uint32_t start = offsets.back(), word = random_word((1ull << 32) + offsets.size());
        uint32_t len = tiny     ? word % 6
                       : small  ? 2 + word % 25
                       : medium ? word % 513
                       : heavy  ? uint32_t(std::min(std::pow((word + 1.0) / 4294967296.0, -1 / 1.1), 4194304.0))
                       : start >= LEN / 4 && start < LEN / 2 ? LEN / 2
                                                             : word % 33;
        offsets.push_back(std::min(LEN, start + len));
    }
    return offsets;
}

// The keys, each value's row, are ready-made.
struct Input {
    const Words &words;
    Words offsets;
    int rows;
    DeviceArray<uint32_t> values, starts, keys, output;

    template <typename Visit> void for_each(Visit visit) const {
        for (int row = 0; row < rows; row++)
            for (uint32_t index = offsets[row]; index < offsets[row + 1]; index++) visit(row, index);
    }

    Words row_of_each() const {
        Words found(LEN);
        for_each([&](int row, uint32_t index) { found[index] = row; });
        return found;
    }

    Input(const Words &words, const std::string &shape)
        : words(words), offsets(row_offsets(shape)), rows(offsets.size() - 1), values(words), starts(offsets),
          keys(row_of_each()), output(LEN) {}
};

__global__ void thread_sums(const uint32_t *values, const uint32_t *starts, uint32_t *sums, int rows) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    uint32_t sum = 0;
    for (uint32_t index = starts[row], end = starts[row + 1]; index < end; index++) sum += values[index];
    sums[row] = sum;
}

__global__ void warp_sums(const uint32_t *values, const uint32_t *starts, uint32_t *sums, int rows) {
    int row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    uint32_t sum = 0;
    for (uint32_t index = starts[row] + lane, end = starts[row + 1]; index < end; index += 32) sum += values[index];
    sum = __reduce_add_sync(~0u, sum);
    if (lane == 0) sums[row] = sum;
}

__global__ void search_rows(const uint32_t *starts, uint32_t *output, int rows) {
    uint32_t index = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = rows - 1;
    while (low < high) {
        uint32_t middle = (low + high + 1) / 2;
        if (starts[middle] <= index) low = middle;
        else high = middle - 1;
    }
    output[index] = low + index - starts[low];
}

static void reduce(const std::string &name, Input &in) {
    Words expected(in.rows), not_empty;
    in.for_each([&](int row, uint32_t index) { expected[row] += in.words[index]; });
    for (int row = 0; row < in.rows; row++)
        if (in.offsets[row] < in.offsets[row + 1]) not_empty.push_back(expected[row]);

    double best = INFINITY;
    auto note = [&](const char *way, const Words &wanted, double microseconds) {
        report(name, way, microseconds, in.output.first(wanted.size()) == wanted);
        check(cudaMemset(in.output.data, 0, 4ull * LEN));
        best = std::min(best, microseconds);
    };
    DeviceArray<uint32_t> runs(1);
    note("cub-segmented", expected, call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceSegmentedReduce::Sum(scratch, bytes, in.values.data, in.output.data, in.rows, in.starts.data, in.starts.data + 1, stream);
    }));
    note("cub-by-key", not_empty, call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::ReduceByKey(scratch, bytes, in.keys.data, thrust::make_discard_iterator(), in.values.data, in.output.data,
                                              runs.data, cuda::std::plus<>(), int(LEN), stream);
    }));
    note("cuda-thread", expected, launch_microseconds([&] {
        thread_sums<<<(in.rows + 255) / 256, 256, 0, stream>>>(in.values.data, in.starts.data, in.output.data, in.rows);
    }));
    note("cuda-warp", expected, launch_microseconds([&] {
        warp_sums<<<(in.rows + 7) / 8, 256, 0, stream>>>(in.values.data, in.starts.data, in.output.data, in.rows);
    }));
    report(name, "cuda-best", best, true);
}

static void scan(const std::string &name, Input &in) {
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, in.keys.data, in.values.data, in.output.data, int(LEN), cuda::std::equal_to<>(), stream);
    });
    Words expected = in.words;
    in.for_each([&](int row, uint32_t index) { expected[index] += index > in.offsets[row] ? expected[index - 1] : 0; });
    report(name, "cub-by-key", microseconds, in.output.first(LEN) == expected);
}

static void expand(const std::string &name, Input &in) {
    double microseconds = launch_microseconds([&] { search_rows<<<LEN / 256, 256, 0, stream>>>(in.starts.data, in.output.data, in.rows); });
    Words expected(LEN);
    in.for_each([&](int row, uint32_t index) { expected[index] = row + index - in.offsets[row]; });
    report(name, "cuda-search", microseconds, in.output.first(LEN) == expected);
}

// Each row must be in order, and have the sum of squares that it had.
static void sort(const std::string &name, Input &in) {
    double microseconds = call_microseconds([&](void *scratch, size_t &bytes) {
        return cub::DeviceSegmentedSort::SortKeys(scratch, bytes, in.values.data, in.output.data, LEN, in.rows, in.starts.data, in.starts.data + 1, stream);
    }, false);
    Words sorted = in.output.first(LEN);
    bool is_right = true;
    uint64_t difference = 0;
    in.for_each([&](int row, uint32_t index) {
        is_right &= index == in.offsets[row] || sorted[index - 1] <= sorted[index];
        difference += uint64_t(sorted[index]) * sorted[index] - uint64_t(in.words[index]) * in.words[index];
        is_right &= index + 1 < in.offsets[row + 1] || difference == 0;
    });
    report(name, "cub", microseconds, is_right);
}

int main(int argc, char **argv) {
    start(argc, argv);
    const std::pair<std::string, void (*)(const std::string &, Input &)> jobs[] = {
        {"row-reduce/", reduce}, {"row-scan/", scan}, {"expand/", expand}, {"row-sort/", sort},
    };
    Words words;
    for (std::string shape : {"0-5", "2-26", "0-512", "power-law", "one-giant"}) {
        if (std::none_of(std::begin(jobs), std::end(jobs), [&](auto &job) { return selected(job.first + shape); })) continue;
        if (words.empty()) words = random_words(LEN);
        Input input(words, shape);
        for (auto &[job, run] : jobs)
            if (selected(job + shape)) run(job + shape, input);
    }
}
