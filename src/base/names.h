#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"

namespace mmnl {

// A list of ids, each as UTF-8 text.
class Names {
 public:
  [[nodiscard]] size_t size() const { return ends_.size(); }
  [[nodiscard]] bool empty() const { return ends_.empty(); }
  std::string_view operator[](size_t index) const {
    const uint32_t begin = index == 0 ? 0 : ends_[index - 1];
    return {text_.data() + begin, ends_[index] - begin};
  }
  void push_back(std::string_view name);

  void write(ByteWriter& out) const;
  static Names read(ByteReader& in);

  // Throws `fault` if a name comes twice.
  void require_distinct(Fault fault) const;

  bool operator==(const Names&) const = default;

 private:
  std::string text_;
  std::vector<uint32_t> ends_;
};

}  // namespace mmnl
