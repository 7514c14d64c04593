#ifdef __x86_64__
#include "kernels/intrinsics.h"
#include "kernels/peak.h"

GEBV_BEGIN_TARGET(GEBV_AVX2)
namespace gebv::avx2 {
namespace {

// Assembly, because the compiler would fold intrinsics on constants away.
void fmaDouble(__m256i& sum, __m256i x) { asm volatile("vfmadd231pd %1, %1, %0" : "+x"(sum) : "x"(x)); }
void fmaFloat(__m256i& sum, __m256i x) { asm volatile("vfmadd231ps %1, %1, %0" : "+x"(sum) : "x"(x)); }

void shuffleBytes(__m256i& sum, __m256i x) {
  __m256i pairs;
  asm volatile("vpshufb %2, %2, %1\n\tvpaddb %1, %0, %0" : "+x"(sum), "=&x"(pairs) : "x"(x));
}

void bytesToInts(__m256i& sum, __m256i x) {
  __m256i pairs;
  asm volatile("vpmaddubsw %2, %2, %1\n\tvpmaddwd %2, %1, %1\n\tvpaddd %1, %0, %0"
               : "+x"(sum), "=&x"(pairs)
               : "x"(x));
}

template <void (*kAdd)(__m256i&, __m256i)>
void repeat(size_t steps) {
  __m256i sums[kPeakSums] = {};
  while (steps--) {
    GEBV_UNROLL for (__m256i& sum : sums) kAdd(sum, _mm256_set1_epi32(0x3c5a3c5a));
  }
}

}  // namespace

const PeakLoop kPeakLoops[] = {{"avx2 double FMA", 4 * kPeakSums, repeat<fmaDouble>},
                               {"avx2 float FMA", 8 * kPeakSums, repeat<fmaFloat>},
                               {"avx2 byte shuffle", 64 * kPeakSums, repeat<shuffleBytes>},
                               {"avx2 maddubs, 32-bit sums", 32 * kPeakSums, repeat<bytesToInts>}};

}  // namespace gebv::avx2
GEBV_END_TARGET
#endif
