package flow

import "strings"

// role is what an instruction means to the analyses. The table says what is read
// and written; a role adds what is computed, or the part played in a protocol.
type role uint8

const (
	otherRole role = iota

	// These compute one integer or predicate; see arithmetic.go.
	move
	convert
	add
	subtract
	multiply
	multiplyAdd
	divide
	remainder
	minimum
	maximum
	negate
	shiftLeft
	shiftRight
	extract
	and
	or
	xor
	not
	compare
	choose

	toGeneric
	fromGeneric
	testSpace
	mapToPeer
	mergeBits // may take nothing from some of its sources

	branch
	indexedBranch
	call
	leave // ret
	exitThread
	trap

	load
	store
	atomic

	blockBarrier
	otherBarrier // bar.arrive and the barriers of a cluster
	memoryFence
	proxyFence
	shuffle
	elect
	warpCollective

	barrierInit
	barrierExpect
	barrierWait
	barrierOther

	asyncCopy
	copyCommit
	copyWait
	bulkCopy
	tensorCopy
	bulkWait

	warpgroupMultiply
	warpgroupFence
	warpgroupCommit
	warpgroupWait

	tensorAlloc
	tensorFree
	tensorLoad
	tensorStore
	tensorMultiply // also tcgen05.cp and tcgen05.shift
	tensorLoadWait
	tensorStoreWait
)

func (r role) computes() bool { return move <= r && r <= choose }

type roleSet uint64

const allRoles = ^roleSet(0)

func setOf(roles ...role) roleSet {
	var set roleSet
	for _, r := range roles {
		set |= 1 << r
	}
	return set
}

func (s roleSet) has(r role) bool { return s&(1<<r) != 0 }

// rolesByName is keyed by the name of an op, or by its first words.
var rolesByName = map[string]role{
	"mov": move, "cvt": convert, "cvt.pack": otherRole, "add": add, "sub": subtract,
	"mul.lo": multiply, "mul.wide": multiply, "mul24.lo": multiply,
	"mad.lo": multiplyAdd, "mad.wide": multiplyAdd, "mad24.lo": multiplyAdd,
	"div": divide, "rem": remainder, "min": minimum, "max": maximum, "neg": negate,
	"shl": shiftLeft, "shr": shiftRight, "bfe": extract,
	"and": and, "or": or, "xor": xor, "not": not, "setp": compare, "selp": choose,

	"cvta": toGeneric, "cvta.to": fromGeneric, "isspacep": testSpace, "mapa": mapToPeer,
	"prmt": mergeBits, "bfi": mergeBits, "shf": mergeBits, "lop3": mergeBits, "slct": mergeBits,

	"bra": branch, "brx.idx": indexedBranch, "call": call, "ret": leave, "exit": exitThread, "trap": trap,

	"ld": load, "ldu": load, "ldmatrix": load, "wmma.load": load,
	"st": store, "stmatrix": store, "wmma.store": store, "st.async": otherRole, "st.bulk": otherRole,
	"atom": atomic, "red": atomic, "red.async": otherRole,

	"bar": blockBarrier, "barrier": blockBarrier, "barrier.cluster": otherBarrier,
	"bar.arrive": otherBarrier, "bar.cta.arrive": otherBarrier,
	"barrier.arrive": otherBarrier, "barrier.cta.arrive": otherBarrier,
	"membar": memoryFence, "fence": memoryFence, "fence.proxy": proxyFence,
	"shfl": shuffle, "elect": elect,
	"bar.warp": warpCollective, "vote": warpCollective, "match": warpCollective, "redux": warpCollective,

	"mbarrier": barrierOther, "mbarrier.init": barrierInit, "mbarrier.pending_count": otherRole,
	"mbarrier.expect_tx": barrierExpect, "mbarrier.arrive.expect_tx": barrierExpect,
	"mbarrier.arrive_drop.expect_tx": barrierExpect,
	"mbarrier.test_wait":             barrierWait, "mbarrier.try_wait": barrierWait,
	"cp.async.mbarrier": barrierOther,

	"cp.async": asyncCopy, "cp.async.commit_group": copyCommit,
	"cp.async.wait_group": copyWait, "cp.async.wait_all": copyWait,
	"cp.async.bulk": bulkCopy, "cp.reduce.async.bulk": bulkCopy,
	"multimem.cp.async.bulk": bulkCopy, "multimem.cp.reduce.async.bulk": bulkCopy,
	"cp.async.bulk.tensor": tensorCopy, "cp.reduce.async.bulk.tensor": tensorCopy,
	"cp.async.bulk.prefetch": otherRole, "cp.async.bulk.commit_group": otherRole, "cp.async.bulk.wait_group": bulkWait,

	"wgmma.mma_async": warpgroupMultiply, "wgmma.fence": warpgroupFence,
	"wgmma.commit_group": warpgroupCommit, "wgmma.wait_group": warpgroupWait,

	"tcgen05.alloc": tensorAlloc, "tcgen05.dealloc": tensorFree, "tcgen05.ld": tensorLoad, "tcgen05.st": tensorStore,
	"tcgen05.mma": tensorMultiply, "tcgen05.cp": tensorMultiply, "tcgen05.shift": tensorMultiply,
	"tcgen05.wait::ld": tensorLoadWait, "tcgen05.wait::st": tensorStoreWait,
}

func roleOf(name string) role {
	for {
		if r, ok := rolesByName[name]; ok {
			return r
		}
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 {
			return otherRole
		}
		name = name[:dot]
	}
}
