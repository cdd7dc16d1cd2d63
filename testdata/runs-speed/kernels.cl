// matmul/kernel.cu and stencil/kernel.cu in OpenCL C, for the peers of tools/run-speed.

kernel void matmul(global const float *a, global const float *b, global float *d) {
  int row = get_global_id(1), column = get_global_id(0), n = get_global_size(0);
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  d[row * n + column] = sum;
}

kernel void stencil(global const uint *x, global const uint *unused, global uint *sums) {
  local uint rings[2][256];
  uint t = get_local_id(0);
  rings[0][t] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 0; step < 64; step++) {
    local const uint *ring = rings[step & 1];
    rings[~step & 1][t] = (ring[(t - 1) % 256] + 3 * ring[t]) ^ ring[(t + 1) % 256] >> 1;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint width = 128; width; width /= 2) {
    if (t < width) rings[0][t] += rings[0][t + width];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) sums[get_group_id(0)] = rings[0][0];
}
