inline unsigned lane() {
  unsigned id;
#ifdef __CUDA_ARCH__
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));
#else
  asm volatile("movl $0, %0" : "=r"(id));
#endif
  return id;
}
