#include "common/protocol/tls.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <fmt/ranges.h>
#include <array>
#include <memory>

#include "common/base/error.hpp"

namespace teravox {
namespace {

void require(bool succeeded, const std::string& action) {
  if (succeeded) return;
  std::array<char, 200> reason{};
  ERR_error_string_n(ERR_get_error(), reason.data(), reason.size());
  ERR_clear_error();
  throw Error("cannot " + action + ": " + reason.data());
}

void use_new_certificate(SSL_CTX* context) {
  constexpr long year_s = 365L * 24 * 3600;
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key(
      EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, void (*)(X509*)> owner(X509_new(), X509_free);
  X509* const made = owner.get();
  require(key && made != nullptr, "make a key");
  X509_NAME* const name = X509_get_subject_name(made);
  require(X509_set_version(made, X509_VERSION_3) == 1 &&
              ASN1_INTEGER_set(X509_get_serialNumber(made), 1) == 1 &&
              X509_gmtime_adj(X509_getm_notBefore(made), 0) != nullptr &&
              X509_gmtime_adj(X509_getm_notAfter(made), year_s) != nullptr &&
              X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                         reinterpret_cast<const unsigned char*>("teravox-server"),
                                         -1, -1, 0) == 1 &&
              X509_set_issuer_name(made, name) == 1 && X509_set_pubkey(made, key.get()) == 1 &&
              X509_sign(made, key.get(), EVP_sha256()) > 0 &&
              SSL_CTX_use_certificate(context, made) == 1 &&
              SSL_CTX_use_PrivateKey(context, key.get()) == 1,
          "make a certificate");
}

}  // namespace

std::string fingerprint_of(const X509* certificate) {
  std::array<unsigned char, 32> digest{};
  if (certificate == nullptr || X509_digest(certificate, EVP_sha256(), digest.data(), nullptr) != 1)
    return "";
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string use_certificate(SSL_CTX* context, const std::string& certificate_file,
                            const std::string& key_file) {
  if (certificate_file.empty()) {
    use_new_certificate(context);
  } else {
    require(SSL_CTX_use_certificate_chain_file(context, certificate_file.c_str()) == 1,
            "use --tls-cert " + certificate_file);
    require(SSL_CTX_use_PrivateKey_file(context, key_file.c_str(), SSL_FILETYPE_PEM) == 1 &&
                SSL_CTX_check_private_key(context) == 1,
            "use --tls-key " + key_file);
  }
  return fingerprint_of(SSL_CTX_get0_certificate(context));
}

}  // namespace teravox
