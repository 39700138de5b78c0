// The timesteps example in CUDA: 21 blocks of 64 threads, and for comparison of 1,024, and with a fast exponential.

#include "timing.cuh"

constexpr int STEPS = 21, POINTS = 2048;

template <bool FAST> __global__ void timestep(float *integrals, int n) {
    extern __shared__ float2 samples[];
    float *__restrict__ g = reinterpret_cast<float *>(samples + n), *__restrict__ h = g + n;
    __shared__ float total;
    float spacing = 1.0f / (n - 1);
    for (int k = threadIdx.x; k < n; k += blockDim.x)
        samples[k] = {k * spacing, sinf((1.0f + float(blockIdx.x) / gridDim.x) * k * spacing)};
    __syncthreads();
    for (int k = threadIdx.x; k < n; k += blockDim.x) {
        float point = samples[k].x, sum = 0;
        for (int j = 0; j < n; j++) {
            float2 sample = samples[j];
            float exponent = -fabsf(point - sample.x);
            sum += sample.y * (FAST ? __expf(exponent) : expf(exponent));
        }
        g[k] = sum / n;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        total = 0;
        float smoothed = g[0];
        for (int k = 0; k < n; k++) h[k] = smoothed = (smoothed + g[k]) * 0.5f;
    }
    __syncthreads();
    float area = 0;
    for (int k = threadIdx.x + 1; k < n; k += blockDim.x) area += (h[k - 1] + h[k]) * 0.5f * spacing;
    for (int reach = 16; reach > 0; reach /= 2) area += __shfl_down_sync(~0u, area, reach);
    if (threadIdx.x % 32 == 0) atomicAdd(&total, area);
    __syncthreads();
    if (threadIdx.x == 0) integrals[blockIdx.x] = total;
}

static double exact_integral(int step) {
    double spacing = 1.0 / (POINTS - 1), h = 0, area = 0;
    std::vector<double> f(POINTS), decay(POINTS);
    for (int k = 0; k < POINTS; k++) f[k] = sin((1 + double(step) / STEPS) * k * spacing), decay[k] = exp(-k * spacing);
    for (int k = 0; k < POINTS; k++) {
        double g = 0;
        for (int j = 0; j < POINTS; j++) g += f[j] * decay[abs(k - j)] / POINTS;
        double next = k == 0 ? g : (h + g) / 2;
        if (k > 0) area += (h + next) / 2 * spacing;
        h = next;
    }
    return area;
}

template <bool FAST> static void time_timesteps(const char *implementation, int threads) {
    DeviceArray<float> integrals(STEPS);
    double microseconds = launch_microseconds([&] {
        timestep<FAST><<<STEPS, threads, POINTS * 16, stream>>>(integrals.data, POINTS);
        check(cudaGetLastError());
    });
    std::vector<float> found = integrals.first(STEPS);
    bool is_right = true;
    for (int step = 0; step < STEPS; step++) is_right &= std::abs(found[step] / exact_integral(step) - 1) < 1e-4;
    report("teams/timesteps", implementation, microseconds, is_right);
}

int main(int argc, char **argv) {
    start(argc, argv);
    if (!selected("teams/timesteps")) return 0;
    time_timesteps<false>("cuda-21x64", 64);
    time_timesteps<true>("cuda-21x64-fast-exp", 64);
    time_timesteps<false>("cuda-21x1024", 1024);
    time_timesteps<true>("cuda-21x1024-fast-exp", 1024);
}
