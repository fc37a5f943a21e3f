#include "summary/lookalikes.h"

#include <algorithm>
#include <climits>
#include <clocale>
#include <cwchar>
#include <cwctype>

#include "base/host.h"
#include "base/interner.h"

namespace mmnl {
namespace {

// Has this thread read text as UTF-8, whatever the database's locale.
class Utf8Locale {
 public:
  Utf8Locale() : before_(uselocale(utf8())) {}
  ~Utf8Locale() { uselocale(before_); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  static locale_t utf8() {
    static locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }
  locale_t before_;
};

// Appends the first character in lower case, and returns how many bytes it had.
size_t append_lower_case(std::string_view text, std::string& folded) {
  const Utf8Locale locale;
  std::mbstate_t state{};
  wchar_t character = 0;
  const size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
  if (length > text.size()) {  // not UTF-8, as in an SQL_ASCII database
    folded += text[0];
    return 1;
  }
  std::array<char, MB_LEN_MAX> bytes{};
  folded.append(bytes.data(),
                std::wcrtomb(bytes.data(), static_cast<wchar_t>(std::towlower(character)), &state));
  return length;
}

// Leaves the result in `folded`, whose memory serves many ids.
void fold_id(std::string_view id, std::string& folded) {
  folded.clear();
  if (is_blank(id)) return;
  id.remove_prefix(id.find_first_not_of(kIdSpaces));
  id = id.substr(0, id.find_last_not_of(kIdSpaces) + 1);
  for (size_t place = 0, step = 0; place < id.size(); ++step) {
    poll_at(step);
    const char byte = id[place];
    if (static_cast<unsigned char>(byte) >= 0x80) {
      place += append_lower_case(id.substr(place), folded);
    } else {
      folded += byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
      ++place;
    }
  }
}

// A quick test that integers and uuids pass.
bool is_plainly_folded(std::string_view id) {
  return std::all_of(id.begin(), id.end(), [](unsigned char byte) {
    return byte > ' ' && byte < 0x80 && (byte < 'A' || byte > 'Z');
  });
}

}  // namespace

bool has_blank(const Names& ids) {
  for (size_t place = 0; place < ids.size(); ++place) {
    poll_at(place);
    if (is_blank(ids[place])) return true;
  }
  return false;
}

std::string folded_id(std::string_view id) {
  std::string folded;
  fold_id(id, folded);
  return folded;
}

std::vector<std::array<uint32_t, 2>> find_lookalikes(const Names& ids) {
  // Of two distinct ids that fold to the same, folding changes at least one. Only those need a table.
  Interner changed;
  std::vector<uint32_t> firsts;
  std::vector<std::array<uint32_t, 2>> pairs;
  std::string folded;
  for (uint32_t place = 0; place < ids.size(); ++place) {
    poll_at(place);
    if (is_plainly_folded(ids[place])) continue;
    fold_id(ids[place], folded);
    if (folded == ids[place]) continue;
    const uint32_t number = changed.intern(folded);
    number == firsts.size() ? firsts.push_back(place) : pairs.push_back({firsts[number], place});
  }
  for (uint32_t place = 0; place < ids.size() && !firsts.empty(); ++place) {
    poll_at(place);
    const uint32_t number = changed.find(ids[place]);
    if (number != Interner::kAbsent) pairs.push_back({firsts[number], place});
  }
  return pairs;
}

std::string lookalike_hint(std::string_view a, std::string_view b) {
  return concat(quoted_id(a), " and ", quoted_id(b), " differ only by case or outer spaces. ",
                kLookalikeCure);
}

}  // namespace mmnl
