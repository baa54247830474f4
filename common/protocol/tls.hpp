// TLS certificates, on OpenSSL. A caller trusts only the certificate whose fingerprint is in the
// URL, and no certificate authority.
#pragma once

#include <string>

struct ssl_ctx_st;
struct x509_st;

namespace teravox {

/// Returns the SHA-256 of a certificate in lower-case hexadecimal, or "" for null.
std::string fingerprint_of(const x509_st* certificate);

/// Gives a server's context the certificate and key in these PEM files, and returns the
/// fingerprint. If no files are named, it makes a new pair that exists only in memory.
std::string use_certificate(ssl_ctx_st* context, const std::string& certificate_file,
                            const std::string& key_file);

}  // namespace teravox
