#include "common/formats/catalogues/byte_stream.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <utility>

#include "common/base/secrets.hpp"
#include "common/base/text.hpp"
#include "common/host/descriptor.hpp"

namespace teravox {

void ByteStream::Close::operator()(gzFile_s* file) const { gzclose(file); }

ByteStream::ByteStream(const std::string& path, std::string name) : name_(std::move(name)) {
  // Opening a pipe would otherwise wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file.is_open() || fstat(file.number(), &status) != 0) throw error(errno_text());
  if (!S_ISREG(status.st_mode)) throw error("this is not a regular file");
  file_.reset(gzdopen(fcntl(file.number(), F_DUPFD_CLOEXEC, 0), "rb"));
  if (!file_) throw error(errno_text());

  const std::string_view start = peek(3);
  if (start.starts_with("\xef\xbb\xbf")) consume(3);
  if (!start.starts_with("\xff\xfe") && !start.starts_with("\xfe\xff")) return;
  low_byte_ = start.front() == '\xff' ? 0 : 1;
  untranscoded_ = std::exchange(buffer_, {}).substr(2);
  transcode();
}

void ByteStream::read_into(std::string& bytes) {
  constexpr unsigned batch = 1U << 18U;
  const std::size_t before = bytes.size();
  bytes.resize(before + batch);
  const int count = gzread(file_.get(), &bytes[before], batch);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw error(errno_text());
  if (status != Z_OK) throw error("the gzip data are damaged or cut short; fetch the file again");
  bytes.resize(before + static_cast<std::size_t>(count));
  has_ended_ = count == 0;
}

void ByteStream::transcode() {
  std::u16string units = utf16_units(untranscoded_, low_byte_ == 1);
  // The first half of a pair waits for the second.
  if (!has_ended_ && !units.empty() && units.back() >> 10U == 0x36) units.pop_back();
  buffer_ += as_utf8(units);
  untranscoded_.erase(0, 2 * units.size());
}

void ByteStream::refill() {
  // Some used bytes stay, so that a secret is seen even if it straddles two reads.
  const std::size_t dropped = start_ - lesser(start_, longest_secret_bytes);
  buffer_.erase(0, dropped);
  start_ -= dropped;
  const std::size_t checked = buffer_.size();
  read_into(was_utf16() ? untranscoded_ : buffer_);
  if (was_utf16()) transcode();
  if (refuses_secrets_) check_for_secrets(checked - lesser(checked, longest_secret_bytes));
}

void ByteStream::refuse_secrets() {
  refuses_secrets_ = true;
  check_for_secrets(0);
}

void ByteStream::check_for_secrets(std::size_t first) const {
  if (holds_a_secret(std::string_view(buffer_).substr(first)))
    throw error("the file holds a service's token or a private key, so no request may read it");
}

bool ByteStream::skip(Index bytes) {
  while (bytes > 0) {
    const Index some = lesser(bytes, std::ssize(peek(1)));
    if (some == 0) return false;
    consume(static_cast<std::size_t>(some));
    bytes -= some;
  }
  return true;
}

}  // namespace teravox
