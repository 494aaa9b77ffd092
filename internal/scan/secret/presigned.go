package secret

import (
	"bytes"
	"slices"

	"github.com/mcpwall/mcpwall/internal/scan/ascii"
)

// A presigned link is made to be handed on: it opens one resource for a while, and masking any of it breaks it.
// Only its own parameters are exempt, and only for the kinds that belong there, so that a link cannot carry
// another secret out.
const (
	signatureParameters = " signature sig x-amz-signature x-goog-signature x-oss-signature q-signature "
	// An Azure link may name a stored policy (si) and a CloudFront link may hold one, with the expiry in it.
	expiryParameters     = " expires se si policy x-amz-expires x-goog-expires x-oss-expires q-sign-time "
	credentialParameters = signatureParameters + "awsaccesskeyid x-amz-credential x-amz-security-token" +
		" x-goog-credential ossaccesskeyid x-oss-credential x-oss-security-token security-token" +
		" q-ak x-cos-security-token "
	credentialKinds = " aws-access-key aws-session-token azure-sas-signature alibaba-access-key tencent-secret-id" +
		" jwt " + NamedSecret + " "
	// tokenParameters hold the whole signature in the links of [tokenLinks].
	tokenParameters = " token jwt "
)

// tokenLinks are in the addresses of the file downloads of GitHub and Supabase.
var tokenLinks = []string{".githubusercontent.com/", "/storage/v1/object/sign/"}

var (
	linkBytes      = ascii.SetOf("!#-&(-;=?-_a-~")
	parameterBytes = ascii.SetOf("0-9A-Za-z+/=_.%:~@-")
)

// presignedLink examines the link around text[at], and notes where its credentials are if it is a presigned one.
func (s *Search) presignedLink(text []byte, at int) {
	start, end := linkBytes.SkipBack(text, at), linkBytes.Skip(text, at)
	s.done[signedLink] = end
	address, _, hasQuery := bytes.Cut(text[start:end], []byte("?"))
	// A link to the root of a host is a credential for a whole storage account or database.
	if !hasQuery || !hasPath(address) {
		return
	}
	usesToken := ascii.ContainsAny(address, tokenLinks)
	signed, expires := usesToken, usesToken
	var credentials [][2]int
	for i := start + len(address); i < end; i++ {
		if text[i] != '=' {
			continue
		}
		name := bytes.TrimPrefix(text[urlSafe.SkipBack(text, i):i], []byte("u0026")) // JSON may write & so.
		valueEnd := parameterBytes.Skip(text, i)
		signed = signed || listed(signatureParameters, name)
		expires = expires || listed(expiryParameters, name)
		if listed(credentialParameters, name) || usesToken && listed(tokenParameters, name) {
			credentials = append(credentials, [2]int{i + 1, valueEnd})
		}
		i = valueEnd
	}
	if signed && expires {
		s.linkCredentials = append(s.linkCredentials, credentials...)
	}
}

// hasPath reports whether a link, less its query, names something below the root of its host.
func hasPath(address []byte) bool {
	slash := bytes.IndexByte(address, '/')
	if ascii.At(address, slash-1) == ':' || ascii.At(address, slash-2) == ':' {
		address = bytes.TrimLeft(address[slash:], `/\`)
	}
	_, path, _ := bytes.Cut(address, []byte("/"))
	return len(path) > 0
}

// SignsLink reports whether span is one of the credentials of a presigned link.
func (s *Search) SignsLink(span Span) bool {
	i, _ := slices.BinarySearchFunc(s.linkCredentials, span.Start, func(c [2]int, at int) int { return c[1] - at })
	return i < len(s.linkCredentials) && s.linkCredentials[i][0] <= span.Start &&
		listed(credentialKinds, []byte(span.Kind))
}
