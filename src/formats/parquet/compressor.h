#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "formats/parquet/byte_buffer.h"
#include "formats/parquet/options.h"

struct ZSTD_CCtx_s;
struct libdeflate_compressor;

namespace calve::formats::parquet {

// It counts only for zstd with no level given. Both are level 1, and high remembers four times as
// many places, which gains most of what level 3 does in half of its extra time.
enum class Effort : uint8_t { kLow, kHigh };

// Compresses pages, one at a time.
class Compressor {
 public:
  // Throws if the codec has no such level.
  explicit Compressor(const WriterOptions& options);

  // The result lasts until the next call, and no longer than `page`.
  std::string_view Compress(std::string_view page, Effort effort = Effort::kLow);

  // The effort that pages like this one deserve: high if low takes a tenth more room than Java
  // Iceberg's default level.
  Effort EffortFor(std::string_view page);

  size_t memory_bytes() const;

 private:
  struct Free {
    void operator()(ZSTD_CCtx_s* context) const;
    void operator()(libdeflate_compressor* context) const;
  };

  // With no `hash_bits`, the level decides.
  size_t Zstd(std::string_view page, int level, int hash_bits = 0);
  size_t Gzip(std::string_view page);
  size_t Snappy(std::string_view page);
  size_t Lz4(std::string_view page);

  Codec codec_;
  std::optional<int> zstd_level_;
  std::unique_ptr<ZSTD_CCtx_s, Free> zstd_;
  std::unique_ptr<libdeflate_compressor, Free> gzip_;
  ByteBuffer output_;
};

}  // namespace calve::formats::parquet
