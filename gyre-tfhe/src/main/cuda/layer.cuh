// A layer as the kernels read it; GateTable.java writes it. It is one array of 64-bit words: the gates, then their
// terms and outputs. An item is one row of one gate, and items are numbered through all the gates in order.
#pragma once

#include "shape.cuh"

struct Term {
  int64_t coefficient, first, stride, rows;
};

struct Output {
  int64_t first, stride, offset;
};

struct Gate {
  int64_t first_item;
  uint64_t constant;             // on the torus
  int64_t terms_at, term_count;  // `at` counts words from the start of the layer
  int64_t outputs_at, output_count;
  int64_t phase;
  int8_t table[16];
};

class Item {
 public:
  DEV Item(const int64_t* layer, int gates, int64_t item) : layer_(layer) {
    gate_ = reinterpret_cast<const Gate*>(layer);
    while (gates > 1) {
      const int half = gates / 2;
      if (gate_[half].first_item <= item) gate_ += half;
      gates -= half;
    }
    row_ = item - gate_->first_item;
  }

  DEV const Gate& gate() const { return *gate_; }

  // sum[e] = word first + e stride of the gate's linear combination, without its constant.
  template <int Words>
  DEV void combine(const uint64_t* blocks, int first, int stride, uint64_t (&sum)[Words]) const {
#pragma unroll
    for (int e = 0; e < Words; e++) sum[e] = 0;
    const Term* term = reinterpret_cast<const Term*>(layer_ + gate_->terms_at);
    for (const Term* end = term + gate_->term_count; term < end; term++) {
      if (row_ >= term->rows) continue;
      const uint64_t* const words = blocks + (term->first + row_ * term->stride) * kBlockWords + first;
#pragma unroll
      for (int e = 0; e < Words; e++) sum[e] += uint64_t(term->coefficient) * words[e * stride];
    }
  }

  DEV uint64_t body(const uint64_t* blocks) const {
    uint64_t sum[1];
    combine(blocks, kN, 0, sum);
    return sum[0] + gate_->constant;
  }

  // Calls write(block, offset) for each output.
  template <class Write>
  DEV void each_output(uint64_t* blocks, Write write) const {
    const Output* output = reinterpret_cast<const Output*>(layer_ + gate_->outputs_at);
    for (const Output* end = output + gate_->output_count; output < end; output++)
      write(blocks + (output->first + row_ * output->stride) * kBlockWords, int(output->offset));
  }

 private:
  const int64_t* layer_;
  const Gate* gate_;
  int64_t row_;
};
