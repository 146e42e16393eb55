// The instructions that CUDA C++ does not reach. The mbarrier and bulk functions need sm_90.
#pragma once

#include "shape.cuh"

template <class Layout>
DEV Layout& dynamic_shared() {
  extern __shared__ __align__(128) unsigned char dynamic_bytes[];
  return *reinterpret_cast<Layout*>(dynamic_bytes);
}

DEV uint32_t shared_address(const void* p) { return uint32_t(__cvta_generic_to_shared(p)); }
DEV uint2 load_shared(uint32_t address) { return *static_cast<const uint2*>(__cvta_shared_to_generic(address)); }

// (a < b) != bool(flip), as one instruction.
DEV bool less_xor(int a, int b, int flip) {
  int r;
  asm("{ .reg .pred p, q; setp.ne.s32 q, %3, 0; setp.lt.xor.s32 p, %1, %2, q; selp.s32 %0, 1, 0, p; }"
      : "=r"(r)
      : "r"(a), "r"(b), "r"(flip));
  return r;
}

// An exit that is never taken (positive > 0): ptxas moves no arithmetic across it. Ids must differ.
DEV void schedule_fence(int positive, int id) {
  asm volatile("{ .reg .pred p; setp.eq.s32 p, %0, %1; @p exit; }" ::"r"(positive), "r"(-1 - id) : "memory");
}

DEV void barrier_sync(int id, int threads) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(threads) : "memory"); }
DEV void barrier_arrive(int id, int threads) { asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(threads) : "memory"); }

DEV void mbarrier_init(uint64_t* bar) {
  asm volatile(
      "mbarrier.init.shared::cta.b64 [%0], 1;\n"
      "fence.proxy.async.shared::cta;" ::"r"(shared_address(bar))
      : "memory");
}

DEV void mbarrier_wait(uint64_t* bar, int parity) {
  asm volatile(
      "{ .reg .pred p;\n"
      "retry: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;\n"
      "@!p bra retry; }" ::"r"(shared_address(bar)),
      "r"(parity)
      : "memory");
}

// Arrives at bar, whose current phase then ends once so many bytes have been sent to it.
DEV void mbarrier_expect(uint64_t* bar, uint32_t bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(bar)), "r"(bytes)
               : "memory");
}

// Stores a value in another block of the cluster, and counts its bytes on a barrier there. `to` and `bar` are those
// places in this block's own shared memory.
DEV void send(double2 value, double2* to, uint64_t* bar, uint32_t block) {
  auto there = [&](const void* here) {
    uint32_t address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(here)), "r"(block));
    return address;
  };
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.f64 [%0], {%1, %2}, [%3];" ::"r"(there(to)),
      "d"(value.x), "d"(value.y), "r"(there(bar))
      : "memory");
}

// mbarrier_wait, for what another block has sent.
DEV void await_sent(uint64_t* bar, int parity) {
  asm volatile(
      "{ .reg .pred p;\n"
      "retry: mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%0], %1;\n"
      "@!p bra retry; }" ::"r"(shared_address(bar)),
      "r"(parity)
      : "memory");
}

// Starts a copy from global to shared memory that completes the current phase of bar. The copy engine is a proxy of
// its own in PTX's memory model: without the fence it may overwrite what ordinary loads have yet to read.
DEV void bulk_copy(void* to, const void* from, uint32_t bytes, uint64_t* bar) {
  asm volatile(
      "fence.proxy.async.shared::cta;\n"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;\n"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
          shared_address(to)),
      "l"(from), "r"(bytes), "r"(shared_address(bar))
      : "memory");
}

// If `counts`, adds one to the 32-bit counter that follows bar. Whoever finds it at Last wraps it to zero and does a
// bulk_copy, which the count orders after the earlier reads of all who counted. As C++ this makes rotate_throughput
// spill.
template <int Last, int Bytes>
DEV void bulk_copy_if_last(bool counts, void* to, const void* from, uint64_t* bar) {
  asm volatile(
      "{ .reg .pred p; .reg .b32 was;\n"
      "setp.ne.u32 p, %4, 0; mov.u32 was, 0;\n"
      "@p atom.acq_rel.cta.shared::cta.inc.u32 was, [%3+8], %5;\n"
      "setp.eq.u32 p, was, %5; @!p bra done;\n"
      "fence.proxy.async.shared::cta;\n"
      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%3], %2;\n"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];\n"
      "done: }" ::"r"(shared_address(to)),
      "l"(from), "n"(Bytes), "r"(shared_address(bar)), "r"(int(counts)), "n"(Last)
      : "memory");
}

DEV void bulk_prefetch(const void* from, uint32_t bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(bytes) : "memory");
}

// Starts a copy of 16 bytes from global to shared memory. The same thread ends it with await_copies().
DEV void start_copy(double2* to, const double2* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from) : "memory");
}

DEV void await_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

DEV void prefetch_line(const void* at) { asm volatile("prefetch.global.L2 [%0];" ::"l"(at)); }

// Reads memory that the kernel does not write, and leaves the first-level cache to data that is read again.
DEV double2 load_once(const double2* from) {
  double2 v;
  asm volatile("ld.global.nc.L1::no_allocate.v2.f64 {%0, %1}, [%2];" : "=d"(v.x), "=d"(v.y) : "l"(from));
  return v;
}

// c += a b, for a signed 16 x 32 and an unsigned 32 x 8 matrix of bytes, spread over a warp.
DEV void mma_s8_u8(int (&c)[4], uint4 a, uint32_t b0, uint32_t b1) {
  asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

// Two 8 x 8 matrices of doubles, each times the same third, spread over a warp. Lane 4 g + t holds columns t and t + 4
// of row g of p and q, and rows t and t + 4 of column g of b. It receives columns 2 t and 2 t + 1 of row g.
DEV void mma_f64(double2& p, double2& q, double2 b) {
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%10,%10,%10,%10};"
      : "=d"(p.x), "=d"(p.y), "=d"(q.x), "=d"(q.y)
      : "d"(p.x), "d"(q.x), "d"(p.y), "d"(q.y), "d"(b.x), "d"(b.y), "d"(0.0));
}
