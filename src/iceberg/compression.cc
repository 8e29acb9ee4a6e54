#include "iceberg/compression.h"

#include <algorithm>
#include <memory>

#define ZLIB_CONST
#include <libdeflate.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include "common/error.h"
#include "storage/whole_files.h"

namespace calve::iceberg {
namespace {

// How zlib is told the format.
constexpr int kRawWindow = -MAX_WBITS;
constexpr int kGzipWindow = MAX_WBITS + 16;

Error Damaged(std::string_view codec) {
  return {"INVALID_TABLE_METADATA", "Its {} data is damaged or cut short.", codec};
}

// Makes room after the first `used` bytes. The limit also keeps sizes within zlib's 32 bits.
void Grow(std::string& output, size_t used) {
  CheckExpandedSize(used);
  if (used < output.size()) {
    return;
  }
  const size_t doubled = std::max<size_t>(2 * used, 1 << 16);
  output.resize(doubled < storage::kMaxWholeFileBytes ? doubled : storage::kMaxWholeFileBytes + 1);
}

// Runs inflate or deflate over all of `input`, and returns whether the stream ended.
bool Pump(int (*step)(z_streamp, int), z_stream& stream, std::string_view input,
          std::string& output) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = input.size();
  int status = Z_OK;
  do {
    Grow(output, stream.total_out);
    stream.next_out = reinterpret_cast<Bytef*>(output.data()) + stream.total_out;
    stream.avail_out = output.size() - stream.total_out;
    status = step(&stream, Z_FINISH);
  } while ((status == Z_OK || status == Z_BUF_ERROR) && stream.avail_out == 0);
  output.resize(stream.total_out);
  return status == Z_STREAM_END;
}

std::string Compress(std::string_view bytes, int window) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window, 8, Z_DEFAULT_STRATEGY);
  const std::unique_ptr<z_stream, int (*)(z_streamp)> end(&stream, deflateEnd);
  std::string output;
  Check(Pump(deflate, stream, bytes, output), "deflate ends its stream");
  return output;
}

std::string ExpandGzip(std::string_view bytes) {
  z_stream stream{};
  inflateInit2(&stream, kGzipWindow);
  const std::unique_ptr<z_stream, int (*)(z_streamp)> end(&stream, inflateEnd);
  std::string output;
  if (!Pump(inflate, stream, bytes, output)) {
    throw Damaged("deflate");
  }
  return output;
}

}  // namespace

void CheckExpandedSize(size_t bytes) {
  if (bytes > storage::kMaxWholeFileBytes) {
    throw Error("METADATA_TOO_LARGE", "It expands to more than the {} MiB that metadata may have.",
                storage::kMaxWholeFileBytes >> 20);
  }
}

std::string Gzip(std::string_view bytes) { return Compress(bytes, kGzipWindow); }
std::string Gunzip(std::string_view bytes) { return ExpandGzip(bytes); }
std::string Deflate(std::string_view bytes) { return Compress(bytes, kRawWindow); }

// libdeflate is quicker than zlib, but must start again if it is given too little room.
std::string Inflate(std::string_view bytes) {
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (inflater == nullptr) {
    throw std::bad_alloc();
  }
  std::string output;
  libdeflate_result result = LIBDEFLATE_INSUFFICIENT_SPACE;
  for (size_t room = 1 << 17; result == LIBDEFLATE_INSUFFICIENT_SPACE; room *= 4) {
    const size_t size = std::min<size_t>(room, storage::kMaxWholeFileBytes);
    output.resize_and_overwrite(size, [&](char* data, size_t /*capacity*/) {
      size_t used = 0;
      result = libdeflate_deflate_decompress(inflater.get(), bytes.data(), bytes.size(), data, size,
                                             &used);
      return result == LIBDEFLATE_SUCCESS ? used : 0;
    });
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
      CheckExpandedSize(size + 1);
    }
  }
  if (result != LIBDEFLATE_SUCCESS) {
    throw Damaged("deflate");
  }
  return output;
}

std::string ExpandZstd(std::string_view bytes) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx);
  std::string output;
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  ZSTD_outBuffer out{};
  size_t pending = 1;
  while (pending != 0 || in.pos < in.size) {
    Grow(output, out.pos);
    out = {output.data(), output.size(), out.pos};
    pending = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_isError(pending) || (pending != 0 && in.pos == in.size && out.pos < out.size)) {
      throw Damaged("zstd");
    }
  }
  output.resize(out.pos);
  return output;
}

std::string ExpandSnappy(std::string_view bytes) {
  const std::string_view body = bytes.substr(0, std::max<size_t>(bytes.size(), 4) - 4);
  if (size_t size = 0; snappy::GetUncompressedLength(body.data(), body.size(), &size)) {
    CheckExpandedSize(size);
  }
  std::string output;
  if (!snappy::IsValidCompressedBuffer(body.data(), body.size()) ||
      !snappy::Uncompress(body.data(), body.size(), &output)) {
    throw Damaged("snappy");
  }
  uint32_t checksum = 0;
  for (const char byte : bytes.substr(body.size())) {
    checksum = checksum << 8 | static_cast<uint8_t>(byte);
  }
  if (checksum != crc32_z(0, reinterpret_cast<const Bytef*>(output.data()), output.size())) {
    throw Damaged("snappy");
  }
  return output;
}

}  // namespace calve::iceberg
