#pragma once

#include <string>

#include "chunks/chunk_table.h"
#include "postgres/glue/guard.h"

struct BufFile;

namespace mmnl::pg {

// A table, view or foreign table with the columns bucket and summary. Every pass is one read-only query, with
// the caller's rights. All have one snapshot.
class SqlChunkTable final : public ChunkTable {
 public:
  // The queries call the functions in the schema of `sibling`, whatever search_path says.
  SqlChunkTable(Oid relation, Oid sibling);

  void pass(Bytes request, const Visit& visit) override;
  void append_to_file(Bytes bytes) override;
  void read_from_file(size_t offset, std::span<char> bytes) override;

  // Gives up the snapshot and the file. After an error, the end of the transaction does this.
  void close();

 private:
  std::string name_;  // quoted, in the server's encoding
  std::string query_;
  BufFile* file_ = nullptr;
  bool has_answered_ = false;
  bool has_warned_ = false;
};

}  // namespace mmnl::pg
