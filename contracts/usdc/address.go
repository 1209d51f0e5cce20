package usdc

import (
	"errors"
	"strings"

	"github.com/ethereum/go-ethereum/common"
)

// ParseAddress parses a user-supplied recipient address. It rejects the zero address and a wrong EIP-55 checksum.
func ParseAddress(text string) (common.Address, error) {
	if !common.IsHexAddress(text) || len(text) != len("0x")+2*common.AddressLength {
		return common.Address{}, errors.New("must be an address: 0x and 40 hex digits")
	}
	address, digits := common.HexToAddress(text), text[2:]
	mixedCase := digits != strings.ToLower(digits) && digits != strings.ToUpper(digits)
	switch {
	case address == common.Address{}:
		return common.Address{}, errors.New("must not be the zero address")
	case mixedCase && digits != address.Hex()[2:]:
		return common.Address{}, errors.New("fails its EIP-55 checksum, so it has a typo: copy it again")
	}
	return address, nil
}
