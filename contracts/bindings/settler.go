// Code generated via abigen V2 - DO NOT EDIT.
// This file is a generated binding and any manual changes will be lost.

package bindings

import (
	"bytes"
	"errors"
	"math/big"

	"github.com/ethereum/go-ethereum/accounts/abi"
	"github.com/ethereum/go-ethereum/accounts/abi/bind/v2"
	"github.com/ethereum/go-ethereum/common"
	"github.com/ethereum/go-ethereum/core/types"
)

// Reference imports to suppress errors if they are not otherwise used.
var (
	_ = bytes.Equal
	_ = errors.New
	_ = big.NewInt
	_ = common.Big1
	_ = types.BloomLookup
	_ = abi.ConvertType
)

// SettlerAuthorizationID is an auto generated low-level Go binding around an user-defined struct.
type SettlerAuthorizationID struct {
	From  common.Address
	Nonce [32]byte
}

// SettlerTrial is an auto generated low-level Go binding around an user-defined struct.
type SettlerTrial struct {
	Verdict uint8
	GasUsed uint64
	Balance uint64
}

// SettlerMetaData contains all meta data concerning the Settler contract.
var SettlerMetaData = bind.MetaData{
	ABI: "[{\"inputs\":[],\"name\":\"MalformedItems\",\"type\":\"error\"},{\"inputs\":[],\"name\":\"NoToken\",\"type\":\"error\"},{\"inputs\":[],\"name\":\"TooLittleGas\",\"type\":\"error\"},{\"inputs\":[{\"internalType\":\"address\",\"name\":\"wallet\",\"type\":\"address\"},{\"internalType\":\"bytes32\",\"name\":\"digest\",\"type\":\"bytes32\"},{\"internalType\":\"bytes\",\"name\":\"signature\",\"type\":\"bytes\"},{\"internalType\":\"address\",\"name\":\"factory\",\"type\":\"address\"},{\"internalType\":\"bytes\",\"name\":\"deployment\",\"type\":\"bytes\"}],\"name\":\"accepts\",\"outputs\":[{\"internalType\":\"bool\",\"name\":\"accepted\",\"type\":\"bool\"}],\"stateMutability\":\"nonpayable\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"contractUSDC\",\"name\":\"token\",\"type\":\"address\"},{\"internalType\":\"bytes\",\"name\":\"items\",\"type\":\"bytes\"}],\"name\":\"settle\",\"outputs\":[{\"internalType\":\"bytes\",\"name\":\"results\",\"type\":\"bytes\"}],\"stateMutability\":\"nonpayable\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"contractUSDC\",\"name\":\"token\",\"type\":\"address\"},{\"internalType\":\"bytes\",\"name\":\"items\",\"type\":\"bytes\"}],\"name\":\"simulate\",\"outputs\":[{\"internalType\":\"uint64\",\"name\":\"number\",\"type\":\"uint64\"},{\"internalType\":\"uint64\",\"name\":\"time\",\"type\":\"uint64\"},{\"components\":[{\"internalType\":\"enumSettler.Verdict\",\"name\":\"verdict\",\"type\":\"uint8\"},{\"internalType\":\"uint64\",\"name\":\"gasUsed\",\"type\":\"uint64\"},{\"internalType\":\"uint64\",\"name\":\"balance\",\"type\":\"uint64\"}],\"internalType\":\"structSettler.Trial[]\",\"name\":\"trials\",\"type\":\"tuple[]\"}],\"stateMutability\":\"nonpayable\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"contractUSDC\",\"name\":\"token\",\"type\":\"address\"},{\"internalType\":\"address\",\"name\":\"payee\",\"type\":\"address\"}],\"name\":\"status\",\"outputs\":[{\"internalType\":\"bool\",\"name\":\"paused\",\"type\":\"bool\"},{\"internalType\":\"bool\",\"name\":\"payeeBlacklisted\",\"type\":\"bool\"}],\"stateMutability\":\"view\",\"type\":\"function\"},{\"inputs\":[{\"internalType\":\"contractUSDC\",\"name\":\"token\",\"type\":\"address\"},{\"components\":[{\"internalType\":\"address\",\"name\":\"from\",\"type\":\"address\"},{\"internalType\":\"bytes32\",\"name\":\"nonce\",\"type\":\"bytes32\"}],\"internalType\":\"structSettler.AuthorizationID[]\",\"name\":\"ids\",\"type\":\"tuple[]\"}],\"name\":\"used\",\"outputs\":[{\"internalType\":\"uint64\",\"name\":\"number\",\"type\":\"uint64\"},{\"internalType\":\"uint64\",\"name\":\"time\",\"type\":\"uint64\"},{\"internalType\":\"bool[]\",\"name\":\"states\",\"type\":\"bool[]\"}],\"stateMutability\":\"view\",\"type\":\"function\"}]",
	ID:  "Settler",
	Bin: "0x60808060405234601557611563908161001a8239f35b5f80fdfe608060405260033611610010575f80fd5b5f3560e01c806319278d0a146100635780632f0e3a6c1461005e5780634836772a14610059578063bd61951d146100545763d17a9ad11461004f575f80fd5b610724565b6105b5565b6103c6565b610179565b346101025760407ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc3601126101025760043561009e81610106565b60243567ffffffffffffffff8111610102573660238201121561010257806004013567ffffffffffffffff8111610102573660248260061b84010111610102576100fe9260246100ef9301906108b5565b60409391935193849384610124565b0390f35b5f80fd5b73ffffffffffffffffffffffffffffffffffffffff81160361010257565b60809067ffffffffffffffff602093948160608401961683521683820152606060408201528451809452019201905f5b8181106101615750505090565b82511515845260209384019390920191600101610154565b346101025760407ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc360112610102576004356101b481610106565b73ffffffffffffffffffffffffffffffffffffffff602435916101d683610106565b16604051917f5c975abb000000000000000000000000000000000000000000000000000000008352602083600481855afa9081156102c65761026f935f926102cb575b506020919260405180809681947ffe575a870000000000000000000000000000000000000000000000000000000083526004830191909173ffffffffffffffffffffffffffffffffffffffff6020820193169052565b03915afa9182156102c6575f92610295575b506040805191151582529115156020820152f35b6102b891925060203d6020116102bf575b6102b08183610346565b81019061087e565b905f610281565b503d6102a6565b610896565b602092506102e590833d85116102bf576102b08183610346565b91610219565b9181601f840112156101025782359167ffffffffffffffff8311610102576020838186019501011161010257565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b90601f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0910116810190811067ffffffffffffffff82111761038757604052565b610319565b67ffffffffffffffff811161038757601f017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe01660200190565b346101025760a07ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc3601126101025760043561040181610106565b60443567ffffffffffffffff8111610102576104219036906004016102eb565b909160643561042f81610106565b6084359267ffffffffffffffff841161010257366023850112156101025783600401359461045c8661038c565b9361046a6040519586610346565b8685523660248888010111610102575f6020886100fe9960246104999a01838a01378701015260243590610a15565b60405190151581529081906020820190565b9060407ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc830112610102576004356104e281610106565b916024359067ffffffffffffffff821161010257610502916004016102eb565b9091565b60809067ffffffffffffffff602093948160608401961683521683820152606060408201528451809452019201905f5b8181106105435750505090565b909192835180516009811015610588578267ffffffffffffffff6040602094606094600197528286820151168685015201511660408201520194019101919091610536565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd5b34610102576105da6105e96105e46105ee6105cf366104ab565b829691819693610ccf565b939094604b900490565b610b41565b610b61565b916105f7610bf1565b5f9462019e105b84841061065e575b50505011610636576100fe91815260405191829167ffffffffffffffff421667ffffffffffffffff431684610506565b7f2eef74f0000000000000000000000000000000000000000000000000000000005f5260045ffd5b8661067d61067461066e83610c38565b84610b54565b855a9786610f99565b81969196156106b65785856106ab6106a261069b6106b1979e610c50565b9d8d6108a1565b51945a90610c7d565b93611151565b6105fe565b505050610606565b919091602081528251928360208301525f5b84811061070e5750507fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f845f6040809697860101520116010190565b80602080928401015160408286010152016106d0565b346101025761073d610746604b61074b6105cf366104ab565b93909404610b41565b610c8a565b91610754610bf1565b935f945b83831061077857505003610636576100fe918152604051918291826106be565b909491816107869187610d1c565b909283156107a05760019160208288010153019490610758565b7f5dd42bb6000000000000000000000000000000000000000000000000000000005f5260045ffd5b67ffffffffffffffff81116103875760051b60200190565b906107ea826107c8565b6107f76040519182610346565b8281527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe061082582946107c8565b0190602036910137565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b919081101561086c5760061b0190565b61082f565b3561087b81610106565b90565b90816020910312610102575180151581036101025790565b6040513d5f823e3d90fd5b805182101561086c5760209160051b010190565b91906108c0826107e0565b9273ffffffffffffffffffffffffffffffffffffffff165f5b8381106108ff575050505067ffffffffffffffff43169167ffffffffffffffff42169190565b80602061091861091361097a94888861085c565b610871565b8161092484898961085c565b6040517fe94a010200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff90931660048401520135602482015292839081906044820190565b0381865afa9182156102c6576001926109a6915f916109ac575b5061099f83896108a1565b9015159052565b016108d9565b6109c4915060203d81116102bf576102b08183610346565b5f610994565b9183606094601f927fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe094865260406020870152816040870152868601375f8582860101520116010190565b9294909193833b1580610af5575b610adb575b5050813b15610ad357602093610a9e5f94610a72604051938492898401967f1626ba7e000000000000000000000000000000000000000000000000000000008852602485016109ca565b037fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe08101835282610346565b5191620f4240fa7f1626ba7e000000000000000000000000000000000000000000000000000000005f511490601f3d11161690565b505050505f90565b815f9291836020819451930191620f4240f1505f80610a28565b5073ffffffffffffffffffffffffffffffffffffffff81161515610a23565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b9060018201809211610b4f57565b610b14565b91908201809211610b4f57565b90610b6b826107c8565b610b786040519182610346565b8281527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0610ba682946107c8565b015f5b818110610bb557505050565b60405190606082019180831067ffffffffffffffff841117610387576020926040525f81525f838201525f604082015282828601015201610ba9565b6040519060e0820182811067ffffffffffffffff821117610387576040525f60c0838281528260208201528260408201528260608201528260808201528260a08201520152565b906101908202918083046101901490151715610b4f57565b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff8114610b4f5760010190565b91908203918211610b4f57565b90610c948261038c565b610ca16040519182610346565b8281527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0610825829461038c565b9092919073ffffffffffffffffffffffffffffffffffffffff163b15610cf457820190565b7f79d93f49000000000000000000000000000000000000000000000000000000005f5260045ffd5b929192611770905f94833595602082019673ffffffffffffffffffffffffffffffffffffffff8160481c16885267ffffffffffffffff8160081c166060840152601f8601957f01000000000000000000000000000000000000000000000000000000000000008216610f84575b50853560808401908060d81c825260a085019164ffffffffff8260b01c1683527f08000000000000000000000000000000000000000000000000000000000000008416610f5f575b505050600a86013560c0840152602a860195610124907f0200000000000000000000000000000000000000000000000000000000000000831615610f395750506002863560f01c63cf092995855260e08086015280610100860152808289016101208701375f61012082870101527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f82011661010401970101975b7f040000000000000000000000000000000000000000000000000000000000000062ffff008360e01c1696603f88048801019216610eca575b505a1115610ebf5750915f809492601c82950192f190565b949550505050505f91565b9097803561ffff8160501c1692601c8987010190846016850183378b5a11610efb575b50505001601601965f610ea7565b9091929a50513b15610f16575b505f98905060168980610eed565b905f80846016959994825a9560601c87f1505a900380820391110294905f610f08565b6040606b929863e3ee160e8752606a8301355f1a60e08801526101008701370197610e6e565b60c082901c905260801c67ffffffffffffffff169052600695909501945f8080610dd1565b603391963560601c604085015201945f610d89565b93929091935f94833595602082019673ffffffffffffffffffffffffffffffffffffffff8160481c16885267ffffffffffffffff8160081c166060840152601f8601957f01000000000000000000000000000000000000000000000000000000000000008216610f845750853560808401908060d81c825260a085019164ffffffffff8260b01c1683527f08000000000000000000000000000000000000000000000000000000000000008416610f5f57505050600a86013560c0840152602a860195610124907f0200000000000000000000000000000000000000000000000000000000000000831615610f395750506002863560f01c63cf092995855260e08086015280610100860152808289016101208701375f61012082870101527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f82011661010401970101977f040000000000000000000000000000000000000000000000000000000000000062ffff008360e01c1696603f88048801019216610eca57505a1115610ebf5750915f809492601c82950192f190565b90816020910312610102575190565b60098210156105885752565b926111c9919294602061117a8188015173ffffffffffffffffffffffffffffffffffffffff1690565b6040517f70a0823100000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909116600482015293849081906024820190565b038173ffffffffffffffffffffffffffffffffffffffff88165afa9283156102c6575f9361126c575b5067ffffffffffffffff1660208501525b67ffffffffffffffff8211156112595761123167ffffffffffffffff5b67ffffffffffffffff166040860152565b1561123d575b50505050565b6112509361124a926112ab565b90611145565b5f808080611237565b61123167ffffffffffffffff8316611220565b61120391935061129c67ffffffffffffffff9160203d6020116112a4575b6112948183610346565b810190611136565b9391506111f2565b503d61128a565b73ffffffffffffffffffffffffffffffffffffffff166020820161134160206112e8835173ffffffffffffffffffffffffffffffffffffffff1690565b60c08601516040517fe94a010200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff9092166004830152602482015291829081906044820190565b0381865afa9081156102c6575f91611544575b5061153b576040517f5c975abb000000000000000000000000000000000000000000000000000000008152602081600481865afa9081156102c6575f9161151c575b506115135761141060206113c1604086015173ffffffffffffffffffffffffffffffffffffffff1690565b6040517ffe575a8700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909116600482015291829081906024820190565b0381865afa9081156102c6575f916114f4575b506114eb57516040517ffe575a8700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909116600482015290602090829060249082905afa9081156102c6575f916114cc575b506114c55760808101514211156114be5760a08101514210156114b75760600151116114b257600890565b600790565b5050600690565b5050600590565b5050600490565b6114e5915060203d6020116102bf576102b08183610346565b5f611487565b50505050600390565b61150d915060203d6020116102bf576102b08183610346565b5f611423565b50505050600290565b611535915060203d6020116102bf576102b08183610346565b5f611396565b50505050600190565b61155d915060203d6020116102bf576102b08183610346565b5f61135456",
}

// Settler is an auto generated Go binding around an Ethereum contract.
type Settler struct {
	abi abi.ABI
}

// GetABI returns the ABI associated with this contract binding.
func (c *Settler) GetABI() abi.ABI {
	return c.abi
}

// NewSettler creates a new instance of Settler.
func NewSettler() *Settler {
	parsed, err := SettlerMetaData.ParseABI()
	if err != nil {
		panic(errors.New("invalid ABI: " + err.Error()))
	}
	return &Settler{abi: *parsed}
}

// Instance creates a wrapper for a deployed contract instance at the given address.
// Use this to create the instance object passed to abigen v2 library functions Call, Transact, etc.
func (c *Settler) Instance(backend bind.ContractBackend, addr common.Address) *bind.BoundContract {
	return bind.NewBoundContract(addr, c.abi, backend, backend, backend)
}

// PackAccepts is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x4836772a.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function accepts(address wallet, bytes32 digest, bytes signature, address factory, bytes deployment) returns(bool accepted)
func (settler *Settler) PackAccepts(wallet common.Address, digest [32]byte, signature []byte, factory common.Address, deployment []byte) []byte {
	enc, err := settler.abi.Pack("accepts", wallet, digest, signature, factory, deployment)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackAccepts is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x4836772a.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function accepts(address wallet, bytes32 digest, bytes signature, address factory, bytes deployment) returns(bool accepted)
func (settler *Settler) TryPackAccepts(wallet common.Address, digest [32]byte, signature []byte, factory common.Address, deployment []byte) ([]byte, error) {
	return settler.abi.Pack("accepts", wallet, digest, signature, factory, deployment)
}

// UnpackAccepts is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x4836772a.
//
// Solidity: function accepts(address wallet, bytes32 digest, bytes signature, address factory, bytes deployment) returns(bool accepted)
func (settler *Settler) UnpackAccepts(data []byte) (bool, error) {
	out, err := settler.abi.Unpack("accepts", data)
	if err != nil {
		return *new(bool), err
	}
	out0 := *abi.ConvertType(out[0], new(bool)).(*bool)
	return out0, nil
}

// PackSettle is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xd17a9ad1.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function settle(address token, bytes items) returns(bytes results)
func (settler *Settler) PackSettle(token common.Address, items []byte) []byte {
	enc, err := settler.abi.Pack("settle", token, items)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSettle is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xd17a9ad1.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function settle(address token, bytes items) returns(bytes results)
func (settler *Settler) TryPackSettle(token common.Address, items []byte) ([]byte, error) {
	return settler.abi.Pack("settle", token, items)
}

// UnpackSettle is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xd17a9ad1.
//
// Solidity: function settle(address token, bytes items) returns(bytes results)
func (settler *Settler) UnpackSettle(data []byte) ([]byte, error) {
	out, err := settler.abi.Unpack("settle", data)
	if err != nil {
		return *new([]byte), err
	}
	out0 := *abi.ConvertType(out[0], new([]byte)).(*[]byte)
	return out0, nil
}

// PackSimulate is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xbd61951d.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function simulate(address token, bytes items) returns(uint64 number, uint64 time, (uint8,uint64,uint64)[] trials)
func (settler *Settler) PackSimulate(token common.Address, items []byte) []byte {
	enc, err := settler.abi.Pack("simulate", token, items)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackSimulate is the Go binding used to pack the parameters required for calling
// the contract method with ID 0xbd61951d.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function simulate(address token, bytes items) returns(uint64 number, uint64 time, (uint8,uint64,uint64)[] trials)
func (settler *Settler) TryPackSimulate(token common.Address, items []byte) ([]byte, error) {
	return settler.abi.Pack("simulate", token, items)
}

// SimulateOutput serves as a container for the return parameters of contract
// method Simulate.
type SimulateOutput struct {
	Number uint64
	Time   uint64
	Trials []SettlerTrial
}

// UnpackSimulate is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0xbd61951d.
//
// Solidity: function simulate(address token, bytes items) returns(uint64 number, uint64 time, (uint8,uint64,uint64)[] trials)
func (settler *Settler) UnpackSimulate(data []byte) (SimulateOutput, error) {
	out, err := settler.abi.Unpack("simulate", data)
	outstruct := new(SimulateOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Number = *abi.ConvertType(out[0], new(uint64)).(*uint64)
	outstruct.Time = *abi.ConvertType(out[1], new(uint64)).(*uint64)
	outstruct.Trials = *abi.ConvertType(out[2], new([]SettlerTrial)).(*[]SettlerTrial)
	return *outstruct, nil
}

// PackStatus is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x2f0e3a6c.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function status(address token, address payee) view returns(bool paused, bool payeeBlacklisted)
func (settler *Settler) PackStatus(token common.Address, payee common.Address) []byte {
	enc, err := settler.abi.Pack("status", token, payee)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackStatus is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x2f0e3a6c.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function status(address token, address payee) view returns(bool paused, bool payeeBlacklisted)
func (settler *Settler) TryPackStatus(token common.Address, payee common.Address) ([]byte, error) {
	return settler.abi.Pack("status", token, payee)
}

// StatusOutput serves as a container for the return parameters of contract
// method Status.
type StatusOutput struct {
	Paused           bool
	PayeeBlacklisted bool
}

// UnpackStatus is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x2f0e3a6c.
//
// Solidity: function status(address token, address payee) view returns(bool paused, bool payeeBlacklisted)
func (settler *Settler) UnpackStatus(data []byte) (StatusOutput, error) {
	out, err := settler.abi.Unpack("status", data)
	outstruct := new(StatusOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Paused = *abi.ConvertType(out[0], new(bool)).(*bool)
	outstruct.PayeeBlacklisted = *abi.ConvertType(out[1], new(bool)).(*bool)
	return *outstruct, nil
}

// PackUsed is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x19278d0a.  This method will panic if any
// invalid/nil inputs are passed.
//
// Solidity: function used(address token, (address,bytes32)[] ids) view returns(uint64 number, uint64 time, bool[] states)
func (settler *Settler) PackUsed(token common.Address, ids []SettlerAuthorizationID) []byte {
	enc, err := settler.abi.Pack("used", token, ids)
	if err != nil {
		panic(err)
	}
	return enc
}

// TryPackUsed is the Go binding used to pack the parameters required for calling
// the contract method with ID 0x19278d0a.  This method will return an error
// if any inputs are invalid/nil.
//
// Solidity: function used(address token, (address,bytes32)[] ids) view returns(uint64 number, uint64 time, bool[] states)
func (settler *Settler) TryPackUsed(token common.Address, ids []SettlerAuthorizationID) ([]byte, error) {
	return settler.abi.Pack("used", token, ids)
}

// UsedOutput serves as a container for the return parameters of contract
// method Used.
type UsedOutput struct {
	Number uint64
	Time   uint64
	States []bool
}

// UnpackUsed is the Go binding that unpacks the parameters returned
// from invoking the contract method with ID 0x19278d0a.
//
// Solidity: function used(address token, (address,bytes32)[] ids) view returns(uint64 number, uint64 time, bool[] states)
func (settler *Settler) UnpackUsed(data []byte) (UsedOutput, error) {
	out, err := settler.abi.Unpack("used", data)
	outstruct := new(UsedOutput)
	if err != nil {
		return *outstruct, err
	}
	outstruct.Number = *abi.ConvertType(out[0], new(uint64)).(*uint64)
	outstruct.Time = *abi.ConvertType(out[1], new(uint64)).(*uint64)
	outstruct.States = *abi.ConvertType(out[2], new([]bool)).(*[]bool)
	return *outstruct, nil
}

// UnpackError attempts to decode the provided error data using user-defined
// error definitions.
func (settler *Settler) UnpackError(raw []byte) (any, error) {
	if bytes.Equal(raw[:4], settler.abi.Errors["MalformedItems"].ID.Bytes()[:4]) {
		return settler.UnpackMalformedItemsError(raw[4:])
	}
	if bytes.Equal(raw[:4], settler.abi.Errors["NoToken"].ID.Bytes()[:4]) {
		return settler.UnpackNoTokenError(raw[4:])
	}
	if bytes.Equal(raw[:4], settler.abi.Errors["TooLittleGas"].ID.Bytes()[:4]) {
		return settler.UnpackTooLittleGasError(raw[4:])
	}
	return nil, errors.New("Unknown error")
}

// SettlerMalformedItems represents a MalformedItems error raised by the Settler contract.
type SettlerMalformedItems struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error MalformedItems()
func SettlerMalformedItemsErrorID() common.Hash {
	return common.HexToHash("0x2eef74f0aeaa68f9c7e613005361e0d28c79bbbf665745149652cc1b7c3ac01c")
}

// UnpackMalformedItemsError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error MalformedItems()
func (settler *Settler) UnpackMalformedItemsError(raw []byte) (*SettlerMalformedItems, error) {
	out := new(SettlerMalformedItems)
	if err := settler.abi.UnpackIntoInterface(out, "MalformedItems", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SettlerNoToken represents a NoToken error raised by the Settler contract.
type SettlerNoToken struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error NoToken()
func SettlerNoTokenErrorID() common.Hash {
	return common.HexToHash("0x79d93f49033adc027d39a5e2568aaddada22a50aa1c3e1a14818c1c4a79435f0")
}

// UnpackNoTokenError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error NoToken()
func (settler *Settler) UnpackNoTokenError(raw []byte) (*SettlerNoToken, error) {
	out := new(SettlerNoToken)
	if err := settler.abi.UnpackIntoInterface(out, "NoToken", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SettlerTooLittleGas represents a TooLittleGas error raised by the Settler contract.
type SettlerTooLittleGas struct {
}

// ErrorID returns the hash of canonical representation of the error's signature.
//
// Solidity: error TooLittleGas()
func SettlerTooLittleGasErrorID() common.Hash {
	return common.HexToHash("0x5dd42bb600374752ec882c5cc10522a55f1659aecd3d4b7f69bda1d572e0426a")
}

// UnpackTooLittleGasError is the Go binding used to decode the provided
// error data into the corresponding Go error struct.
//
// Solidity: error TooLittleGas()
func (settler *Settler) UnpackTooLittleGasError(raw []byte) (*SettlerTooLittleGas, error) {
	out := new(SettlerTooLittleGas)
	if err := settler.abi.UnpackIntoInterface(out, "TooLittleGas", raw); err != nil {
		return nil, err
	}
	return out, nil
}

// SettlerRuntime is the code of a deployed Settler.
const SettlerRuntime = "0x608060405260033611610010575f80fd5b5f3560e01c806319278d0a146100635780632f0e3a6c1461005e5780634836772a14610059578063bd61951d146100545763d17a9ad11461004f575f80fd5b610724565b6105b5565b6103c6565b610179565b346101025760407ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc3601126101025760043561009e81610106565b60243567ffffffffffffffff8111610102573660238201121561010257806004013567ffffffffffffffff8111610102573660248260061b84010111610102576100fe9260246100ef9301906108b5565b60409391935193849384610124565b0390f35b5f80fd5b73ffffffffffffffffffffffffffffffffffffffff81160361010257565b60809067ffffffffffffffff602093948160608401961683521683820152606060408201528451809452019201905f5b8181106101615750505090565b82511515845260209384019390920191600101610154565b346101025760407ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc360112610102576004356101b481610106565b73ffffffffffffffffffffffffffffffffffffffff602435916101d683610106565b16604051917f5c975abb000000000000000000000000000000000000000000000000000000008352602083600481855afa9081156102c65761026f935f926102cb575b506020919260405180809681947ffe575a870000000000000000000000000000000000000000000000000000000083526004830191909173ffffffffffffffffffffffffffffffffffffffff6020820193169052565b03915afa9182156102c6575f92610295575b506040805191151582529115156020820152f35b6102b891925060203d6020116102bf575b6102b08183610346565b81019061087e565b905f610281565b503d6102a6565b610896565b602092506102e590833d85116102bf576102b08183610346565b91610219565b9181601f840112156101025782359167ffffffffffffffff8311610102576020838186019501011161010257565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52604160045260245ffd5b90601f7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0910116810190811067ffffffffffffffff82111761038757604052565b610319565b67ffffffffffffffff811161038757601f017fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe01660200190565b346101025760a07ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc3601126101025760043561040181610106565b60443567ffffffffffffffff8111610102576104219036906004016102eb565b909160643561042f81610106565b6084359267ffffffffffffffff841161010257366023850112156101025783600401359461045c8661038c565b9361046a6040519586610346565b8685523660248888010111610102575f6020886100fe9960246104999a01838a01378701015260243590610a15565b60405190151581529081906020820190565b9060407ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffc830112610102576004356104e281610106565b916024359067ffffffffffffffff821161010257610502916004016102eb565b9091565b60809067ffffffffffffffff602093948160608401961683521683820152606060408201528451809452019201905f5b8181106105435750505090565b909192835180516009811015610588578267ffffffffffffffff6040602094606094600197528286820151168685015201511660408201520194019101919091610536565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52602160045260245ffd5b34610102576105da6105e96105e46105ee6105cf366104ab565b829691819693610ccf565b939094604b900490565b610b41565b610b61565b916105f7610bf1565b5f9462019e105b84841061065e575b50505011610636576100fe91815260405191829167ffffffffffffffff421667ffffffffffffffff431684610506565b7f2eef74f0000000000000000000000000000000000000000000000000000000005f5260045ffd5b8661067d61067461066e83610c38565b84610b54565b855a9786610f99565b81969196156106b65785856106ab6106a261069b6106b1979e610c50565b9d8d6108a1565b51945a90610c7d565b93611151565b6105fe565b505050610606565b919091602081528251928360208301525f5b84811061070e5750507fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f845f6040809697860101520116010190565b80602080928401015160408286010152016106d0565b346101025761073d610746604b61074b6105cf366104ab565b93909404610b41565b610c8a565b91610754610bf1565b935f945b83831061077857505003610636576100fe918152604051918291826106be565b909491816107869187610d1c565b909283156107a05760019160208288010153019490610758565b7f5dd42bb6000000000000000000000000000000000000000000000000000000005f5260045ffd5b67ffffffffffffffff81116103875760051b60200190565b906107ea826107c8565b6107f76040519182610346565b8281527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe061082582946107c8565b0190602036910137565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52603260045260245ffd5b919081101561086c5760061b0190565b61082f565b3561087b81610106565b90565b90816020910312610102575180151581036101025790565b6040513d5f823e3d90fd5b805182101561086c5760209160051b010190565b91906108c0826107e0565b9273ffffffffffffffffffffffffffffffffffffffff165f5b8381106108ff575050505067ffffffffffffffff43169167ffffffffffffffff42169190565b80602061091861091361097a94888861085c565b610871565b8161092484898961085c565b6040517fe94a010200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff90931660048401520135602482015292839081906044820190565b0381865afa9182156102c6576001926109a6915f916109ac575b5061099f83896108a1565b9015159052565b016108d9565b6109c4915060203d81116102bf576102b08183610346565b5f610994565b9183606094601f927fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe094865260406020870152816040870152868601375f8582860101520116010190565b9294909193833b1580610af5575b610adb575b5050813b15610ad357602093610a9e5f94610a72604051938492898401967f1626ba7e000000000000000000000000000000000000000000000000000000008852602485016109ca565b037fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe08101835282610346565b5191620f4240fa7f1626ba7e000000000000000000000000000000000000000000000000000000005f511490601f3d11161690565b505050505f90565b815f9291836020819451930191620f4240f1505f80610a28565b5073ffffffffffffffffffffffffffffffffffffffff81161515610a23565b7f4e487b71000000000000000000000000000000000000000000000000000000005f52601160045260245ffd5b9060018201809211610b4f57565b610b14565b91908201809211610b4f57565b90610b6b826107c8565b610b786040519182610346565b8281527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0610ba682946107c8565b015f5b818110610bb557505050565b60405190606082019180831067ffffffffffffffff841117610387576020926040525f81525f838201525f604082015282828601015201610ba9565b6040519060e0820182811067ffffffffffffffff821117610387576040525f60c0838281528260208201528260408201528260608201528260808201528260a08201520152565b906101908202918083046101901490151715610b4f57565b7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff8114610b4f5760010190565b91908203918211610b4f57565b90610c948261038c565b610ca16040519182610346565b8281527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0610825829461038c565b9092919073ffffffffffffffffffffffffffffffffffffffff163b15610cf457820190565b7f79d93f49000000000000000000000000000000000000000000000000000000005f5260045ffd5b929192611770905f94833595602082019673ffffffffffffffffffffffffffffffffffffffff8160481c16885267ffffffffffffffff8160081c166060840152601f8601957f01000000000000000000000000000000000000000000000000000000000000008216610f84575b50853560808401908060d81c825260a085019164ffffffffff8260b01c1683527f08000000000000000000000000000000000000000000000000000000000000008416610f5f575b505050600a86013560c0840152602a860195610124907f0200000000000000000000000000000000000000000000000000000000000000831615610f395750506002863560f01c63cf092995855260e08086015280610100860152808289016101208701375f61012082870101527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f82011661010401970101975b7f040000000000000000000000000000000000000000000000000000000000000062ffff008360e01c1696603f88048801019216610eca575b505a1115610ebf5750915f809492601c82950192f190565b949550505050505f91565b9097803561ffff8160501c1692601c8987010190846016850183378b5a11610efb575b50505001601601965f610ea7565b9091929a50513b15610f16575b505f98905060168980610eed565b905f80846016959994825a9560601c87f1505a900380820391110294905f610f08565b6040606b929863e3ee160e8752606a8301355f1a60e08801526101008701370197610e6e565b60c082901c905260801c67ffffffffffffffff169052600695909501945f8080610dd1565b603391963560601c604085015201945f610d89565b93929091935f94833595602082019673ffffffffffffffffffffffffffffffffffffffff8160481c16885267ffffffffffffffff8160081c166060840152601f8601957f01000000000000000000000000000000000000000000000000000000000000008216610f845750853560808401908060d81c825260a085019164ffffffffff8260b01c1683527f08000000000000000000000000000000000000000000000000000000000000008416610f5f57505050600a86013560c0840152602a860195610124907f0200000000000000000000000000000000000000000000000000000000000000831615610f395750506002863560f01c63cf092995855260e08086015280610100860152808289016101208701375f61012082870101527fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0601f82011661010401970101977f040000000000000000000000000000000000000000000000000000000000000062ffff008360e01c1696603f88048801019216610eca57505a1115610ebf5750915f809492601c82950192f190565b90816020910312610102575190565b60098210156105885752565b926111c9919294602061117a8188015173ffffffffffffffffffffffffffffffffffffffff1690565b6040517f70a0823100000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909116600482015293849081906024820190565b038173ffffffffffffffffffffffffffffffffffffffff88165afa9283156102c6575f9361126c575b5067ffffffffffffffff1660208501525b67ffffffffffffffff8211156112595761123167ffffffffffffffff5b67ffffffffffffffff166040860152565b1561123d575b50505050565b6112509361124a926112ab565b90611145565b5f808080611237565b61123167ffffffffffffffff8316611220565b61120391935061129c67ffffffffffffffff9160203d6020116112a4575b6112948183610346565b810190611136565b9391506111f2565b503d61128a565b73ffffffffffffffffffffffffffffffffffffffff166020820161134160206112e8835173ffffffffffffffffffffffffffffffffffffffff1690565b60c08601516040517fe94a010200000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff9092166004830152602482015291829081906044820190565b0381865afa9081156102c6575f91611544575b5061153b576040517f5c975abb000000000000000000000000000000000000000000000000000000008152602081600481865afa9081156102c6575f9161151c575b506115135761141060206113c1604086015173ffffffffffffffffffffffffffffffffffffffff1690565b6040517ffe575a8700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909116600482015291829081906024820190565b0381865afa9081156102c6575f916114f4575b506114eb57516040517ffe575a8700000000000000000000000000000000000000000000000000000000815273ffffffffffffffffffffffffffffffffffffffff909116600482015290602090829060249082905afa9081156102c6575f916114cc575b506114c55760808101514211156114be5760a08101514210156114b75760600151116114b257600890565b600790565b5050600690565b5050600590565b5050600490565b6114e5915060203d6020116102bf576102b08183610346565b5f611487565b50505050600390565b61150d915060203d6020116102bf576102b08183610346565b5f611423565b50505050600290565b611535915060203d6020116102bf576102b08183610346565b5f611396565b50505050600190565b61155d915060203d6020116102bf576102b08183610346565b5f61135456"
