float load(__global const float *address) {
  float value;
  asm volatile("ld.global.f32 %0, [%1];"
               : "=f"(value)
               : "l"(address)
               : "memory");
  return value;
}
