package diag

// The codes that both a static rule and a run report. Any other code is declared beside its rule.
const (
	BadDescriptor          Code = "bad-descriptor"
	DivergentBarrier       Code = "divergent-barrier"
	DivergentCollective    Code = "divergent-collective"
	MemberMask             Code = "member-mask"
	MisalignedAccess       Code = "misaligned-access"
	MissingProxyFence      Code = "missing-proxy-fence"
	MissingWait            Code = "missing-wait"
	OutOfBounds            Code = "out-of-bounds"
	SharedRace             Code = "shared-race"
	TensorMemoryLeak       Code = "tensor-memory-leak"
	TransactionMismatch    Code = "transaction-mismatch"
	UnsetRegister          Code = "unset-register"
	UnsynchronizedMbarrier Code = "unsynchronized-mbarrier"
	WrongAddressSpace      Code = "wrong-address-space"
)

// The codes of package check that package inline treats in a way of its own.
const (
	DeprecatedInstruction Code = "deprecated-instruction"
	DuplicateName         Code = "duplicate-name"
	OperandRange          Code = "operand-range"
	RegisterOutOfRange    Code = "register-out-of-range"
	UnbalancedBrace       Code = "unbalanced-brace"
	UndeclaredName        Code = "undeclared-name"
)
