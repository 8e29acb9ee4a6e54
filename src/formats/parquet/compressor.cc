#include "formats/parquet/compressor.h"

#include <array>
#include <string>
#include <utility>

#include <libdeflate.h>
#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include "common/error.h"
#include "common/strings.h"

namespace calve::formats::parquet {
namespace {

constexpr int kJavaZstdLevel = 3;
constexpr int kHighEffortHashBits = 16;

constexpr auto kCodecNames = std::to_array<std::pair<std::string_view, Codec>>({
    {"zstd", Codec::kZstd},
    {"snappy", Codec::kSnappy},
    {"gzip", Codec::kGzip},
    {"lz4_raw", Codec::kLz4Raw},
    {"uncompressed", Codec::kUncompressed},
    {"none", Codec::kUncompressed},
});

int CheckLevel(std::string_view codec, int level, int lowest, int highest) {
  if (level < lowest || level > highest) {
    throw Error("INVALID_CONF_VALUE", "{} has no compression level {}: they run from {} to {}.",
                codec, level, lowest, highest);
  }
  return level;
}

}  // namespace

Codec CodecNamed(std::string_view name) {
  for (const auto& [known, codec] : kCodecNames) {
    if (EqualsIgnoreCase(name, known)) {
      return codec;
    }
  }
  throw Unsupported(Format("writing Parquet with the codec '{}'", name))
      .WithHint("Use zstd, snappy, gzip, lz4_raw or uncompressed.");
}

void Compressor::Free::operator()(ZSTD_CCtx_s* context) const { ZSTD_freeCCtx(context); }

void Compressor::Free::operator()(libdeflate_compressor* context) const {
  libdeflate_free_compressor(context);
}

Compressor::Compressor(const WriterOptions& options) : codec_(options.codec) {
  if (codec_ == Codec::kZstd) {
    if (options.compression_level) {
      zstd_level_ =
          CheckLevel("zstd", *options.compression_level, ZSTD_minCLevel(), ZSTD_maxCLevel());
    }
    zstd_.reset(ZSTD_createCCtx());
    Check(zstd_ != nullptr, "zstd has memory");
  } else if (codec_ == Codec::kGzip) {
    gzip_.reset(libdeflate_alloc_compressor(
        CheckLevel("gzip", options.compression_level.value_or(6), 0, 9)));
    Check(gzip_ != nullptr, "gzip has memory");
  }
}

std::string_view Compressor::Compress(std::string_view page, Effort effort) {
  switch (codec_) {
    case Codec::kUncompressed:
      return page;
    case Codec::kZstd:
      output_.Truncate(
          Zstd(page, zstd_level_.value_or(1), effort == Effort::kHigh ? kHighEffortHashBits : 0));
      break;
    case Codec::kGzip:
      output_.Truncate(Gzip(page));
      break;
    case Codec::kSnappy:
      output_.Truncate(Snappy(page));
      break;
    case Codec::kLz4Raw:
      output_.Truncate(Lz4(page));
      break;
  }
  Check(!output_.empty(), "a page compresses into its bound");
  return output_.view();
}

Effort Compressor::EffortFor(std::string_view page) {
  if (codec_ != Codec::kZstd || zstd_level_) {
    return Effort::kLow;
  }
  const size_t javas = Zstd(page, kJavaZstdLevel);
  return Zstd(page, 1) > javas + javas / 10 ? Effort::kHigh : Effort::kLow;
}

size_t Compressor::memory_bytes() const {
  return output_.capacity() + ZSTD_sizeof_CCtx(zstd_.get());
}

size_t Compressor::Zstd(std::string_view page, int level, int hash_bits) {
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_hashLog, hash_bits);
  const size_t bound = ZSTD_compressBound(page.size());
  const size_t size =
      ZSTD_compress2(zstd_.get(), output_.Reset(bound), bound, page.data(), page.size());
  Check(ZSTD_isError(size) == 0, ZSTD_getErrorName(size));
  return size;
}

size_t Compressor::Gzip(std::string_view page) {
  const size_t bound = libdeflate_gzip_compress_bound(gzip_.get(), page.size());
  return libdeflate_gzip_compress(gzip_.get(), page.data(), page.size(), output_.Reset(bound),
                                  bound);
}

size_t Compressor::Snappy(std::string_view page) {
  size_t size = snappy::MaxCompressedLength(page.size());
  snappy::RawCompress(page.data(), page.size(), output_.Reset(size), &size);
  return size;
}

size_t Compressor::Lz4(std::string_view page) {
  const auto size = static_cast<int>(page.size());
  const int bound = LZ4_compressBound(size);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size follows.
  return LZ4_compress_default(page.data(), output_.Reset(bound), size, bound);
}

}  // namespace calve::formats::parquet
