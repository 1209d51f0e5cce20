package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/ethereum/go-ethereum/common"

	"github.com/tollgate/tollgate/contracts/usdc"
	"github.com/tollgate/tollgate/payment/x402"
)

const maxChallengeBytes = 1 << 20

// challenge is a 402 of either version. Its fields stay raw, because a v2 payment echoes them unchanged.
type challenge struct {
	Version    x402.Version      `json:"x402Version"`
	Accepts    []json.RawMessage `json:"accepts"`
	Resource   json.RawMessage   `json:"resource"`
	Extensions json.RawMessage   `json:"extensions"`
}

func (c challenge) isKnownVersion() bool { return c.Version == x402.V1 || c.Version == x402.V2 }

func readChallenge(response *http.Response) (challenge, error) {
	var inHeader, inBody challenge
	if x402.DecodeHeader(response.Header.Get(x402.HeaderChallenge), &inHeader) == nil && inHeader.isKnownVersion() {
		return inHeader, nil
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxChallengeBytes+1))
	switch {
	case err != nil:
		return challenge{}, fmt.Errorf("read 402 body: %w", err)
	case len(body) > maxChallengeBytes:
		return challenge{}, fmt.Errorf("%w: 402 body exceeds 1 MiB", ErrNoAcceptableTerms)
	case json.Unmarshal(body, &inBody) != nil || !inBody.isKnownVersion():
		return challenge{}, fmt.Errorf("%w: 402 response has no challenge of x402 version 1 or 2", ErrNoAcceptableTerms)
	}
	return inBody, nil
}

// requirements is one entry of accepts, in either version.
type requirements struct {
	x402.PaymentRequirements
	MaxAmountRequired string `json:"maxAmountRequired"`
	Extra             struct {
		x402.Extra
		TransferMethod string `json:"assetTransferMethod"`
	} `json:"extra"`
}

// offer is a parsed entry of accepts that the transport supports.
type offer struct {
	requirements requirements
	raw          json.RawMessage
	network      usdc.Network
	payTo        common.Address
	price        usdc.Amount
}

// selectOffer returns the first supported offer within maxPrice. The server lists offers in order of preference.
func (c challenge) selectOffer(networks []usdc.Network, maxPrice usdc.Amount) (offer, error) {
	var priceErr *PriceError
	var unsupportedErr error
	for _, raw := range c.Accepts {
		offer, err := parseOffer(c.Version, raw, networks)
		switch {
		case err != nil:
			unsupportedErr = cmp.Or(unsupportedErr, err)
		case offer.price <= maxPrice:
			return offer, nil
		case priceErr == nil || offer.price < priceErr.Price:
			priceErr = &PriceError{Price: offer.price, Max: maxPrice}
		}
	}
	if priceErr != nil {
		return offer{}, priceErr
	}
	return offer{}, fmt.Errorf("%w: %w", ErrNoAcceptableTerms, cmp.Or(unsupportedErr, errors.New("accepts is empty")))
}

func parseOffer(version x402.Version, raw json.RawMessage, networks []usdc.Network) (offer, error) {
	var e requirements
	if err := json.Unmarshal(raw, &e); err != nil {
		return offer{}, fmt.Errorf("malformed entry: %w", err)
	}
	networkIndex := slices.IndexFunc(networks, func(n usdc.Network) bool { return e.Network == n.ChainID.CAIP2() || e.Network == n.Name })
	switch {
	case e.Scheme != x402.SchemeExact:
		return offer{}, fmt.Errorf("scheme %.40q is not supported", e.Scheme)
	case e.Extra.TransferMethod != "" && e.Extra.TransferMethod != "eip3009":
		return offer{}, fmt.Errorf("transfer method %.40q is not supported", e.Extra.TransferMethod)
	case e.Extra.PaymentFlow != "" && !e.Extra.PaymentFlow.IsValid():
		return offer{}, fmt.Errorf("payment flow %.40q is not supported", e.Extra.PaymentFlow)
	case networkIndex < 0:
		return offer{}, fmt.Errorf("network %.40q is not in Transport.Networks", e.Network)
	case !common.IsHexAddress(e.Asset) || common.HexToAddress(e.Asset) != networks[networkIndex].Token:
		return offer{}, fmt.Errorf("asset %.50q is not USDC on %s", e.Asset, networks[networkIndex].Name)
	case !common.IsHexAddress(e.PayTo) || common.HexToAddress(e.PayTo) == common.Address{}:
		return offer{}, fmt.Errorf("payTo %.50q must be a non-zero address", e.PayTo)
	}
	units := e.Amount
	if version == x402.V1 {
		units = e.MaxAmountRequired
	}
	price, err := usdc.ParseUnits(units)
	if err != nil {
		return offer{}, fmt.Errorf("price: %w", err)
	}
	return offer{requirements: e, raw: raw, network: networks[networkIndex], payTo: common.HexToAddress(e.PayTo), price: price}, nil
}
