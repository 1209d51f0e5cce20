package contracts_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts"
)

var wrapperSuffix = common.FromHex(strings.Repeat("6492", 16))

// abi.encode(factory, calldata, signature), then the suffix, as ERC-6492 lays it out.
var wrapped = append(common.FromHex(""+
	"000000000000000000000000fac70000000000000000000000000000000000ff"+
	"0000000000000000000000000000000000000000000000000000000000000060"+
	"00000000000000000000000000000000000000000000000000000000000000a0"+
	"0000000000000000000000000000000000000000000000000000000000000002"+
	"ca11000000000000000000000000000000000000000000000000000000000000"+
	"0000000000000000000000000000000000000000000000000000000000000003"+
	"5167ed0000000000000000000000000000000000000000000000000000000000"), wrapperSuffix...)

func TestWrapperFollowsERC6492(t *testing.T) {
	signature := []byte{0x51, 0x67, 0xed}
	deployment := contracts.WalletDeployment{Factory: common.Address{0xfa, 0xc7, 19: 0xff}, Calldata: []byte{0xca, 0x11}}
	if actual := contracts.WrapSignature(signature, deployment); !bytes.Equal(actual, wrapped) {
		t.Errorf("wrapped as %x", actual)
	}
	if inner, d, err := contracts.UnwrapSignature(wrapped); !bytes.Equal(inner, signature) || !reflect.DeepEqual(d, &deployment) {
		t.Errorf("unwrapped as %x and %+v (%v)", inner, d, err)
	}
}

func TestUnwrapSignatureErrors(t *testing.T) {
	for cause, signatures := range map[string][][]byte{
		"malformed":      {wrapperSuffix, wrapped[32:], append(bytes.Repeat([]byte{0xff}, 96), wrapperSuffix...)},
		"over the limit": {make([]byte, contracts.MaxSignatureBytes+1)},
	} {
		for _, signature := range signatures {
			if _, _, err := contracts.UnwrapSignature(signature); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("%.40x: got %v, expected an error with %q", signature, err, cause)
			}
		}
	}
}

func FuzzUnwrapSignature(f *testing.F) {
	f.Add(wrapped)
	f.Add(wrapperSuffix)
	f.Add(make([]byte, 65))
	f.Fuzz(func(t *testing.T, signature []byte) {
		inner, deployment, err := contracts.UnwrapSignature(signature)
		if err != nil {
			return
		}
		if (deployment != nil) != bytes.HasSuffix(signature, wrapperSuffix) || deployment == nil && !bytes.Equal(inner, signature) {
			t.Fatalf("unwrapped as %x and %+v", inner, deployment)
		}
		item := contracts.BatchItem{Signature: inner, Deployment: deployment, GasCap: sufficientGas}
		if _, _, _, err := (contracts.Settler{}).BuildCalldata([]contracts.BatchItem{item}); err != nil {
			t.Fatalf("what was unwrapped cannot be sent: %v", err)
		}
		if deployment == nil {
			return
		}
		if again := contracts.WrapSignature(inner, *deployment); len(again) <= contracts.MaxSignatureBytes {
			if sameInner, same, err := contracts.UnwrapSignature(again); !bytes.Equal(sameInner, inner) || !reflect.DeepEqual(same, deployment) {
				t.Fatalf("a round trip returned %x and %+v (%v)", sameInner, same, err)
			}
		}
	})
}
