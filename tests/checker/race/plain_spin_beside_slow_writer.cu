// check: --max-steps 30000000
// The waiting blocks must not use up the instructions before the slow writer gets to its store.
__device__ int ready;
__device__ unsigned table[256];

__global__ void publish_late(int rounds) {
  if (blockIdx.x != 0) {
    while (ready == 0) __threadfence();
    return;
  }
  for (int round = 0; round < rounds; ++round) table[round * 7 % 256] += round;
  ready = 1;
}

int main() {
  publish_late<<<32, 1>>>(400000);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
