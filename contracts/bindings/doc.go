// Package bindings holds the generated bindings and bytecode of the contracts that production uses.
package bindings
