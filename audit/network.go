package audit

// NetworkID identifies one of a deployment's networks in its database.
type NetworkID int16

// PrimaryNetwork is the network that a database was created for. It holds the prepaid balances.
const PrimaryNetwork NetworkID = 1
