// Each format's own library, behind one loop. libarchive could do this too, but it skips gzip's
// checksum and takes whatever it does not recognise after a stream for the end of the file.
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "models/io/stream.hpp"
#include "nn/base/error.hpp"

namespace models {
namespace {

enum class Status { going, ended, damaged };

// A codec decodes one stream. Its `step` takes what it uses from the fronts of `in` and `out`.
// Three of the libraries describe those in the same way.
template <class State>
int run_decoder(State& state, std::string_view& in, std::span<char>& out, const auto& decode) {
  state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<char*>(in.data()));
  state.avail_in = in.size();
  state.next_out = reinterpret_cast<decltype(state.next_out)>(out.data());
  state.avail_out = out.size();
  const int status = decode();
  in.remove_prefix(in.size() - state.avail_in);
  out = out.last(state.avail_out);
  return status;
}

Status status_of(int code, int going, int ended) {
  return code == going ? Status::going : code == ended ? Status::ended : Status::damaged;
}

struct Gzip {
  Gzip() { inflateInit2(&state, MAX_WBITS + 16); }
  ~Gzip() { inflateEnd(&state); }
  Status step(std::string_view& in, std::span<char>& out) {
    return status_of(run_decoder(state, in, out, [&] { return inflate(&state, Z_NO_FLUSH); }), Z_OK,
                     Z_STREAM_END);
  }
  z_stream state{};
};

struct Bzip2 {
  Bzip2() { BZ2_bzDecompressInit(&state, 0, 0); }
  ~Bzip2() { BZ2_bzDecompressEnd(&state); }
  Status step(std::string_view& in, std::span<char>& out) {
    return status_of(run_decoder(state, in, out, [&] { return BZ2_bzDecompress(&state); }), BZ_OK,
                     BZ_STREAM_END);
  }
  bz_stream state{};
};

struct Xz {
  Xz() {
    if (lzma_stream_decoder(&state, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~Xz() { lzma_end(&state); }
  Status step(std::string_view& in, std::span<char>& out) {
    return status_of(run_decoder(state, in, out, [&] { return lzma_code(&state, LZMA_RUN); }),
                     LZMA_OK, LZMA_STREAM_END);
  }
  lzma_stream state{};
};

struct Zstd {
  Zstd() { ZSTD_DCtx_setParameter(state, ZSTD_d_windowLogMax, 31); }  // As --long=31 needs.
  ~Zstd() { ZSTD_freeDCtx(state); }
  Status step(std::string_view& in, std::span<char>& out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t left = ZSTD_decompressStream(state, &to, &from);
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    return ZSTD_isError(left) != 0 ? Status::damaged : left == 0 ? Status::ended : Status::going;
  }
  ZSTD_DCtx* state = ZSTD_createDCtx();
};

// A file may be several streams in a row. Zeros may pad a stream by a few bytes, and the file to a
// whole number of blocks. Any others stand where a stream was, so they are damage like all else.
template <class Codec>
class Decompressed : public Stream {
 public:
  explicit Decompressed(std::unique_ptr<Stream> source)
      : Stream(source->name), source_(std::move(source)) {}

 private:
  std::size_t produce(std::span<char> room) override {
    std::span<char> out = room;
    while (out.size() == room.size()) {
      if (in_.empty()) bytes_read_ += (in_ = source_->read()).size();
      const bool is_exhausted = in_.empty();
      if (!codec_) {
        const std::size_t zeros = std::min(in_.find_first_not_of('\0'), in_.size());
        zeros_ += zeros;
        in_.remove_prefix(zeros);
        if (in_.empty() && !is_exhausted) continue;
        if (std::exchange(zeros_, 0) > 16 && (!is_exhausted || bytes_read_ % 512 != 0))
          fail("the archive is damaged: a part of it has become zeros");
        if (is_exhausted) break;
        codec_.emplace();
      }
      const Status status = codec_->step(in_, out);
      if (status == Status::ended) {
        codec_.reset();
      } else if (is_exhausted && out.size() == room.size()) {
        throw nn::CutShort("cannot read {}: the archive is truncated", name);
      } else if (status == Status::damaged) {
        fail("the archive is damaged");
      }
    }
    return room.size() - out.size();
  }

  std::unique_ptr<Stream> source_;
  std::string_view in_;
  std::optional<Codec> codec_;
  std::size_t bytes_read_ = 0;
  std::size_t zeros_ = 0;  // Since the last stream.
};

template <class Codec>
bool wrap(std::unique_ptr<Stream>& stream) {
  stream = std::make_unique<Decompressed<Codec>>(std::move(stream));
  return true;
}

}  // namespace

bool decompress(std::unique_ptr<Stream>& stream) {
  using namespace std::string_view_literals;
  const std::string_view start = stream->peek();
  const auto has = [&](std::size_t at, std::string_view signature) {
    return start.size() >= at && start.substr(at).starts_with(signature);
  };
  if (has(0, "\x1f\x8b")) return wrap<Gzip>(stream);
  // Text can start with "BZh", but not go on with the mark of a block or of the end.
  if (has(0, "BZh") && (has(4, "1AY&SY") || has(4, "\x17rE8P"))) return wrap<Bzip2>(stream);
  if (has(0,
          "\xfd"
          "7zXZ\0"sv))
    return wrap<Xz>(stream);
  // The second starts a frame to skip, as pzstd writes first.
  if (has(0, "\x28\xb5\x2f\xfd") || has(1, "\x2a\x4d\x18")) return wrap<Zstd>(stream);
  return false;
}

}  // namespace models
