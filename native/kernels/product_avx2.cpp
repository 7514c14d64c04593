#ifdef __x86_64__
#include "kernels/intrinsics.h"

GEBV_BEGIN_TARGET(GEBV_AVX2)
namespace gebv::avx2 {
namespace {

__m256i* half(PanelLine& line, size_t index) { return reinterpret_cast<__m256i*>(&line) + index; }
__m256i loadHalf(const PanelLine& line, size_t index) {
  return _mm256_load_si256(reinterpret_cast<const __m256i*>(&line) + index);
}

// For eight animals, byte t of each word is 4t plus the code of term t: an index into a 16-byte table.
__m256i tableIndices(const ByteTerm* terms, size_t byte) {
  const __m256i shifts = _mm256_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14);
  __m256i indices = _mm256_set1_epi32(0x0c080400);
  GEBV_UNROLL for (int t = 0; t < 4; ++t) {
    const __m256i calls = _mm256_set1_epi16(loadWord<int16_t>(terms[t].calls + byte));
    indices |= _mm256_slli_epi32(_mm256_srlv_epi32(calls, shifts) & _mm256_set1_epi32(3), 8 * t);
  }
  return indices;
}

void addScaled(__m128i sums, double scale, double* out) {
  _mm256_storeu_pd(out,
                   _mm256_fmadd_pd(_mm256_cvtepi32_pd(sums), _mm256_set1_pd(scale), _mm256_loadu_pd(out)));
}

// 16 × 4 animals.
void block(const TileTask& task, size_t panel, size_t column) {
  const PanelLine* left = task.left + panel * task.panelStride;
  double* out = task.out + panel * kPanelAnimals + column * task.outStride;
  const __m256i ones = _mm256_set1_epi16(1);
  __m256i sums[8] = {};
  GEBV_UNROLL for (size_t k = 0; k < 8; ++k) __builtin_prefetch(out + k / 2 * task.outStride + k % 2 * 8);
  for (size_t line = 0; line < task.lines; ++line) {
    const __m256i rows[2] = {loadHalf(left[line], 0), loadHalf(left[line], 1)};
    GEBV_UNROLL for (size_t k = 0; k < 8; ++k) {
      const __m256i pairs =
          _mm256_maddubs_epi16(rows[k % 2], _mm256_set1_epi32(task.right[line].words[column + k / 2]));
      sums[k] = _mm256_add_epi32(sums[k], _mm256_madd_epi16(pairs, ones));
      asm("" : "+x"(sums[k]));  // stops g++ from copying the sums between registers
    }
  }
  GEBV_UNROLL for (size_t k = 0; k < 8; ++k) {
    double* at = out + k / 2 * task.outStride + k % 2 * 8;
    addScaled(_mm256_castsi256_si128(sums[k]), task.scale, at);
    addScaled(_mm256_extracti128_si256(sums[k], 1), task.scale, at + 4);
  }
}

void tile(const TileTask& task) {
  for (size_t panel = 0; panel < kTilePanels; ++panel) {
    for (size_t column = 0; column < kPanelAnimals; column += 4) block(task, panel, column);
  }
}

}  // namespace

// The left bytes are unsigned, left × s; the right ones are signed, right × (s − 1).
void packBytes(const ByteTerm* terms, size_t steps, const PanelRange& panels) {
  for (size_t step = 0; step < steps; ++step, terms += 4) {
    uint32_t left[4], right[4];
    for (size_t t = 0; t < 4; ++t) {
      const uint32_t up = static_cast<uint8_t>(terms[t].right), down = static_cast<uint8_t>(-terms[t].right);
      left[t] = terms[t].left * 0x020100u;
      right[t] = down | up << 16 | down << 24;
    }
    const __m256i leftTable = _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<__m128i*>(left)));
    const __m256i rightTable =
        _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<__m128i*>(right)));
    for (size_t eight = 2 * panels.first; eight < 2 * (panels.first + panels.count); ++eight) {
      const __m256i indices = tableIndices(terms, 2 * eight);
      const size_t line = eight / 2 * panels.stride + step;
      *half(panels.left[line], eight % 2) = _mm256_shuffle_epi8(leftTable, indices);
      *half(panels.right[line], eight % 2) = _mm256_shuffle_epi8(rightTable, indices);
    }
  }
}

const IntegerProduct kWeighted{4, 1, 0, 0, packBytes, tile};

}  // namespace gebv::avx2
GEBV_END_TARGET
#endif
