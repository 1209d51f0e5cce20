package usdc_test

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/common/math"
	"github.com/ethereum/go-ethereum/crypto"
	"github.com/ethereum/go-ethereum/signer/core/apitypes"
	"pgregory.net/rapid"

	"github.com/tollgate/tollgate/contracts/usdc"
)

func drawBytes(t *rapid.T, name string, n int) []byte {
	return rapid.SliceOfN(rapid.Byte(), n, n).Draw(t, name)
}

func drawAuthorization(t *rapid.T) usdc.Authorization {
	return usdc.Authorization{
		From: common.Address(drawBytes(t, "from", 20)), To: common.Address(drawBytes(t, "to", 20)),
		Value:      usdc.Amount(rapid.Int64Min(0).Draw(t, "value")),
		ValidAfter: usdc.UnixTime(rapid.Uint64().Draw(t, "after")), ValidBefore: usdc.UnixTime(rapid.Uint64().Draw(t, "before")),
		Nonce: usdc.Nonce(drawBytes(t, "nonce", 32)),
	}
}

func TestDigestMatchesGoEthereumsTypedData(t *testing.T) {
	types := apitypes.Types{
		"EIP712Domain": {{Name: "name", Type: "string"}, {Name: "version", Type: "string"}, {Name: "chainId", Type: "uint256"}, {Name: "verifyingContract", Type: "address"}},
		"TransferWithAuthorization": {
			{Name: "from", Type: "address"}, {Name: "to", Type: "address"}, {Name: "value", Type: "uint256"},
			{Name: "validAfter", Type: "uint256"}, {Name: "validBefore", Type: "uint256"}, {Name: "nonce", Type: "bytes32"},
		},
	}
	rapid.Check(t, func(t *rapid.T) {
		network, a := rapid.SampledFrom(usdc.Networks).Draw(t, "network"), drawAuthorization(t)
		expected, _, err := apitypes.TypedDataAndHash(apitypes.TypedData{
			Types: types, PrimaryType: "TransferWithAuthorization",
			Domain: apitypes.TypedDataDomain{
				Name: network.TokenName, Version: network.TokenVersion, ChainId: math.NewHexOrDecimal256(int64(network.ChainID)), VerifyingContract: network.Token.Hex(),
			},
			Message: apitypes.TypedDataMessage{
				"from": a.From.Hex(), "to": a.To.Hex(), "value": big.NewInt(int64(a.Value)),
				"validAfter": fmt.Sprint(a.ValidAfter), "validBefore": fmt.Sprint(a.ValidBefore), "nonce": a.Nonce[:],
			},
		})
		if actual := network.Domain().Digest(a); err != nil || !bytes.Equal(actual[:], expected) {
			t.Fatalf("digest = %x, expected %x (%v)", actual, expected, err)
		}
	})
}

func TestOnlyTheCanonicalSignatureOfTheSameTermsIsAccepted(t *testing.T) {
	domain := usdc.BaseSepolia.Domain()
	rapid.Check(t, func(t *rapid.T) {
		key, a := crypto.ToECDSAUnsafe(crypto.Keccak256(drawBytes(t, "seed", 8))), drawAuthorization(t)
		a.From = crypto.PubkeyToAddress(key.PublicKey)
		signature, err := domain.Sign(a, key)
		if err != nil || !domain.SignedByKey(a, signature) {
			t.Fatalf("its own signature is rejected: %v", err)
		}
		r, s, v := signature[:32], signature[32:64], signature[64]
		if v != 27 && v != 28 {
			t.Fatalf("v = %d", v)
		}
		// The mirrored s with the other v recovers the same key, and the token rejects it.
		highS := common.BigToHash(new(big.Int).Sub(crypto.S256().Params().N, new(big.Int).SetBytes(s))).Bytes()
		if public, err := crypto.SigToPub(domain.Digest(a).Bytes(), slices.Concat(r, highS, []byte{28 - v})); err != nil || crypto.PubkeyToAddress(*public) != a.From {
			t.Fatalf("the mirrored signature is not the payer's: %v", err)
		}
		for name, bad := range map[string][]byte{
			"high s": slices.Concat(r, highS, []byte{55 - v}), "the other v": slices.Concat(r, s, []byte{55 - v}),
			"v of 0 or 1": slices.Concat(r, s, []byte{v - 27}), "v of 29 or 30": slices.Concat(r, s, []byte{v + 2}),
			"64 bytes": signature[:64], "66 bytes": slices.Concat(signature, []byte{0}), "zeros": append(make([]byte, 64), 27), "nothing": nil,
		} {
			if domain.SignedByKey(a, bad) {
				t.Errorf("accepted %s", name)
			}
		}
		changed := slices.Repeat([]usdc.Authorization{a}, 6)
		changed[0].From[0]++
		changed[1].To[19]++
		changed[2].Value ^= 1
		changed[3].ValidAfter++
		changed[4].ValidBefore++
		changed[5].Nonce[31]++
		for field, other := range changed {
			if domain.SignedByKey(other, signature) {
				t.Errorf("accepted a change to field %d", field)
			}
		}
		if usdc.Networks[0].Domain().SignedByKey(a, signature) {
			t.Error("accepted on another network")
		}
	})
}
