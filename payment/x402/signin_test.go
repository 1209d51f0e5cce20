package x402_test

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/crypto"

	"github.com/tollgate/tollgate/payment/x402"
)

// referenceSignIns were made by @x402/extensions 2.29.0: one with no optional field, and one with all of them.
var referenceSignIns = []string{
	"eyJkb21haW4iOiJzaG9wLmV4YW1wbGUiLCJhZGRyZXNzIjoiMHhjQUUwQkUxMDI3ZGMwMEQ4NzJGQmY2NDhiMDg3ODJFNjhDMDg4MDgxIiwidXJpIjoiaHR0cHM6Ly9zaG9wLmV4YW1wbGUvYSIsInZlcnNpb24iOiIxIiwiY2hhaW5JZCI6ImVpcDE1NTo4NDUzIiwidHlwZSI6ImVpcDE5MSIsIm5vbmNlIjoiYWJjZGVmZ2giLCJpc3N1ZWRBdCI6IjIwMzAtMDEtMDFUMDA6MDA6MDAuMDAwWiIsInNpZ25hdHVyZSI6IjB4MjI2MmM1YjFkNDI2YWI4NjI5NWEyNTUwNTJlYjU3NjJhZjIyNDEwNTFjMmZmYWZiNTRmZDczMTRlNDg2MTg0YjQ4NGU1OTBlNTE0MjA5NmZhYTRhZWRiNDI1OTkxNTE0MDJhMDIyMjVlMmQ3NGQ3NGM2MTFhOWVhODkzYzdhNTYxYiJ9",
	"eyJkb21haW4iOiJzaG9wLmV4YW1wbGUiLCJhZGRyZXNzIjoiMHhjQUUwQkUxMDI3ZGMwMEQ4NzJGQmY2NDhiMDg3ODJFNjhDMDg4MDgxIiwic3RhdGVtZW50IjoiSGVsbG8gdGhlcmUiLCJ1cmkiOiJodHRwczovL3Nob3AuZXhhbXBsZS9hIiwidmVyc2lvbiI6IjEiLCJjaGFpbklkIjoiZWlwMTU1Ojg0NTMiLCJ0eXBlIjoiZWlwMTkxIiwibm9uY2UiOiJhYmNkZWZnaCIsImlzc3VlZEF0IjoiMjAzMC0wMS0wMVQwMDowMDowMC4wMDBaIiwiZXhwaXJhdGlvblRpbWUiOiIyMDMwLTAxLTAyVDAwOjAwOjAwWiIsIm5vdEJlZm9yZSI6IjIwMzAtMDEtMDFUMDE6MDA6MDArMDE6MDAiLCJyZXF1ZXN0SWQiOiJyMSIsInJlc291cmNlcyI6WyJodHRwczovL3Nob3AuZXhhbXBsZS9iIiwiaHR0cHM6Ly9zaG9wLmV4YW1wbGUvYyJdLCJzaWduYXR1cmUiOiIweGNhMzg3MDIzODZmNjg3YWI1NThmZmUwZTA1YWE3ZWUyOTQ3NzExZTI0YTUwOWI1YmMyZjE4ZTdlZDQyODlkYzQzZjE2MzljYzc0OGZlZGZkYTU5Njk0NDM2ZDRlZDRkNDE3ZjJiZDA4ODg0N2IyZjg0M2M5ZTkzYmU4M2ZlYWZlMWMifQ==",
}

func TestSignInMessageMatchesReferenceClient(t *testing.T) {
	for _, header := range referenceSignIns {
		proof, err := x402.ParseSignIn(header)
		if err != nil {
			t.Fatal(err)
		}
		proof.Signature[crypto.RecoveryIDOffset] -= 27
		signer, err := crypto.SigToPub(proof.Digest().Bytes(), proof.Signature)
		if err != nil || crypto.PubkeyToAddress(*signer) != proof.Address {
			t.Errorf("the signature is not for this message (%v):\n%s", err, proof.Message())
		}
	}
}

func TestParseSignInNamesInvalidField(t *testing.T) {
	const chain, address = `{"type":"eip191","chainId":"eip155:1"`, `,"address":"0x00000000000000000000000000000000000000aa"`
	for text, expected := range map[string]string{
		`[]`:                                    "JSON",
		`null`:                                  "type",
		`{"type":"eip191","chainId":"1"}`:       "chainId",
		chain + `,"address":"0xaa"}`:            "address",
		chain + address + `}`:                   "signature",
		chain + address + `,"signature":"0xz"}`: "signature",
	} {
		if _, err := x402.ParseSignIn(base64.StdEncoding.EncodeToString([]byte(text))); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected an error about %s", text, err, expected)
		}
	}
}

func FuzzParseSignIn(f *testing.F) {
	for _, header := range referenceSignIns {
		text, err := base64.StdEncoding.DecodeString(header)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, header := range []string{string(text), base64.StdEncoding.EncodeToString(text)} {
			proof, err := x402.ParseSignIn(header)
			if err != nil {
				if _, ok := errors.AsType[*x402.RejectedError](err); !ok {
					t.Fatalf("not a *RejectedError: %v", err)
				}
				continue
			}
			written, err := proof.Header()
			if err != nil {
				t.Fatal(err)
			}
			again, err := x402.ParseSignIn(written)
			if err != nil || again.Digest() != proof.Digest() || string(again.Signature) != string(proof.Signature) {
				t.Fatalf("%+v decoded as %+v, %v", proof, again, err)
			}
		}
	})
}
