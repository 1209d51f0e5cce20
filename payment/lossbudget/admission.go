package lossbudget

// admission is the decision on one queued payment.
type admission struct {
	// exceeded is nil if the payment is admitted.
	exceeded *ExceededError
	// charge is where an admitted payment counts. Its index is also the budget that mustQueue refers to.
	charge sharedCharge
	// mustWait means that the payment stays queued, and mustQueue that only a shared budget's calls in flight block it.
	mustWait, mustQueue bool
}

// sharedCharge is the shared budget that a payment counts against, unless it is exempt.
type sharedCharge struct {
	index  sharedIndex
	exempt bool
}

func (e *walletEntry) decideAdmission(b *Budget, current *batch, payment Payment, inFlight walletUsage) admission {
	// The outcome of a call in flight, or the ledger, may yet raise the wallet's limits.
	needsHistory := e.needsHistory(current.now)
	mayChange := inFlight.Total > 0 || needsHistory
	exceeded := e.next.checkLimits(payment, inFlight)
	if exceeded != nil {
		return admission{exceeded: exceeded, mustWait: mayChange}
	}
	if inFlight.Exempt+payment.Gas <= e.next.Exemption {
		return admission{charge: sharedCharge{exempt: true}}
	}
	if payment.IsWithdrawal {
		return admission{}
	}
	decision := e.checkSharedLimit(b, current, deploymentIndex, payment.Gas)
	// The ledger is read before the fallback, since a wallet with a history does not need it.
	if decision.exceeded != nil && payment.MayFallBack && !needsHistory && current.shared[deploymentIndex].isSpent(payment.Gas) {
		decision = selectFallback(decision, e.checkSharedLimit(b, current, fallbackIndex, payment.Gas))
	}
	decision.mustWait = mayChange || decision.mustQueue
	return decision
}

func (e *walletEntry) checkSharedLimit(b *Budget, current *batch, index sharedIndex, gas Gas) admission {
	state := &current.shared[index]
	exceeded := state.checkLimit(gas)
	if exceeded == nil && len(b.shared[index].queue) > 0 && !e.positions[index].hasPriority {
		exceeded = &ExceededError{state.scope, queueRetryAfter}
	}
	return admission{exceeded: exceeded, charge: sharedCharge{index: index}, mustQueue: exceeded != nil && state.getExcess(gas) <= 0}
}

// selectFallback returns the decision for a payment that the deployment's budget blocks.
func selectFallback(deployment, fallback admission) admission {
	if fallback.exceeded == nil || fallback.mustQueue {
		return fallback
	}
	if deployment.mustQueue {
		return deployment
	}
	fallback.exceeded.RetryAfter = min(fallback.exceeded.RetryAfter, deployment.exceeded.RetryAfter)
	return fallback
}
