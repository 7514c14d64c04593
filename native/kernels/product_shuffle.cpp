#ifdef __x86_64__
#include <algorithm>

#include "kernels/intrinsics.h"

// A byte shuffle looks up two SNPs' products at once, which is twice what a byte multiplication does. A left
// animal's byte holds its codes at two SNPs, and a right animal's codes choose the table. The halves of a
// vector are two such pairs, so a line has eight SNPs.
GEBV_BEGIN_TARGET(GEBV_AVX2)
namespace gebv::avx2 {
namespace {

constexpr size_t kColumns = 4, kSums = kColumns * kTilePanels;
// A line adds at most 8 to a byte.
constexpr size_t kLinesInBytes = 31;

// By the right animal's four codes: for each pair of SNPs, the sum of (s − 1)(t − 1) + 1.
alignas(32) constexpr auto kTables = [] {
  const auto centred = [](size_t codes) { return std::array{-1, 0, 1, -1}[codes & 3]; };
  std::array<uint8_t, 256 * 32> tables{};
  for (size_t at = 0; at < tables.size(); ++at) {
    const size_t left = at % 16, right = at / 32 >> (at / 16 % 2 * 4);
    tables[at] = 2 + centred(left) * centred(right) + centred(left >> 2) * centred(right >> 2);
  }
  return tables;
}();

// A byte for each of a panel's animals: the code of one term in the low half, and of another in the high.
__m256i spreadCodes(const ByteTerm& low, const ByteTerm& high, size_t panel) {
  const __m256i calls = _mm256_setr_m128i(_mm_cvtsi32_si128(loadWord<int32_t>(low.calls + 4 * panel)),
                                          _mm_cvtsi32_si128(loadWord<int32_t>(high.calls + 4 * panel)));
  const __m256i fourTimes =
      _mm256_broadcastsi128_si256(_mm_setr_epi32(0, 0x01010101, 0x02020202, 0x03030303));
  __m256i codes = _mm256_shuffle_epi8(calls, fourTimes) & _mm256_set1_epi32(0xc0300c03);
  codes = (codes | _mm256_srli_epi16(codes, 4)) & _mm256_set1_epi8(15);
  return (codes | _mm256_srli_epi16(codes, 2)) & _mm256_set1_epi8(3);
}

// In each half of a line, a right animal has the offset of its table.
void pack(const ByteTerm* terms, size_t steps, const PanelRange& panels) {
  for (size_t half = 0; half < 2 * steps; ++half, terms += 4) {
    for (size_t panel = panels.first; panel < panels.first + panels.count; ++panel) {
      const __m256i pairs = spreadCodes(terms[0], terms[2], panel) |
                            _mm256_slli_epi16(spreadCodes(terms[1], terms[3], panel), 2);
      const __m128i tables =
          _mm256_castsi256_si128(pairs) | _mm_slli_epi16(_mm256_extracti128_si256(pairs, 1), 4);
      reinterpret_cast<__m256i*>(panels.left + panel * panels.stride)[half] = pairs;
      reinterpret_cast<__m256i*>(panels.right + panel * panels.stride)[half] =
          _mm256_slli_epi16(_mm256_cvtepu8_epi16(tables), 5);
    }
  }
}

// Adds some lines to the 16-bit totals of four columns.
[[gnu::noinline]] void addLines(const TileTask& task, size_t column, size_t first, size_t end,
                                __m256i* totals) {
  const auto* rows = reinterpret_cast<const __m256i*>(task.left + first);
  const auto* offsets = reinterpret_cast<const uint8_t*>(task.right + first) + 2 * column;
  const size_t stride = 2 * task.panelStride;
  __m256i sums[kSums] = {};
  for (size_t halves = 2 * (end - first); halves > 0; --halves, ++rows, offsets += sizeof(__m256i)) {
    const __m256i top = rows[0], middle = rows[stride];
    GEBV_UNROLL for (size_t k = 0; k < kColumns; ++k) {
      __m256i table, found;
      // Assembly, because all sixteen registers are in use and g++ would spill the sums.
      asm volatile(
          "vmovdqa %8, %3\n\t"
          "vpshufb %5, %3, %4\n\tvpaddb %4, %0, %0\n\t"
          "vpshufb %6, %3, %4\n\tvpaddb %4, %1, %1\n\t"
          "vpshufb %7, %3, %3\n\tvpaddb %3, %2, %2"
          : "+x"(sums[3 * k]), "+x"(sums[3 * k + 1]), "+x"(sums[3 * k + 2]), "=&x"(table), "=&x"(found)
          : "x"(top), "x"(middle), "m"(rows[2 * stride]),
            "m"(*reinterpret_cast<const __m256i*>(&kTables[loadWord<uint16_t>(offsets + 2 * k)])));
    }
  }
  GEBV_UNROLL for (size_t k = 0; k < kSums; ++k) {
    const __m256i low = _mm256_cvtepu8_epi16(_mm256_castsi256_si128(sums[k])),
                  high = _mm256_cvtepu8_epi16(_mm256_extracti128_si256(sums[k], 1));
    totals[k] = _mm256_add_epi16(totals[k], _mm256_add_epi16(low, high));
  }
}

void tile(const TileTask& task) {
  __m256i totals[kPanelAnimals * kTilePanels] = {};
  for (size_t first = 0; first < task.lines; first += kLinesInBytes) {
    for (size_t column = 0; column < kPanelAnimals; column += kColumns)
      addLines(task, column, first, std::min(first + kLinesInBytes, task.lines),
               totals + column * kTilePanels);
  }
  const auto* total = reinterpret_cast<const uint8_t*>(totals);
  for (size_t column = 0; column < kPanelAnimals; ++column) {
    for (size_t row = 0; row < kTileRows; row += 4, total += 8) {
      double* out = task.out + column * task.outStride + row;
      const __m256d four = _mm256_cvtepi32_pd(_mm_cvtepu16_epi32(_mm_loadu_si64(total)));
      _mm256_storeu_pd(out, _mm256_fmadd_pd(four, _mm256_set1_pd(task.scale), _mm256_loadu_pd(out)));
    }
  }
}

}  // namespace

const IntegerProduct kUnweighted{8, 1, 1, 1, pack, tile};

}  // namespace gebv::avx2
GEBV_END_TARGET
#endif
