// Code generated from the table by go generate. DO NOT EDIT.

package isa

// The actions, each with the ops that do it.
const (
	NoAction                    Action = iota
	DoTestSpace                        // isspacep
	DoToGeneric                        // cvta
	DoFromGeneric                      // cvta.to
	DoMapAddress                       // mapa
	DoGetRank                          // getctarank
	DoAdd                              // add
	DoSub                              // sub
	DoAddCarry                         // addc
	DoSubCarry                         // subc
	DoMul                              // mul
	DoMulLo                            // mul.lo
	DoMulHi                            // mul.hi
	DoMulWide                          // mul.wide
	DoFma                              // mad, fma
	DoMadLo                            // mad.lo
	DoMadHi                            // mad.hi
	DoMadWide                          // mad.wide
	DoMadCarryLo                       // madc.lo
	DoMadCarryHi                       // madc.hi
	DoMul24Lo                          // mul24.lo
	DoMul24Hi                          // mul24.hi
	DoMad24Lo                          // mad24.lo
	DoMad24Hi                          // mad24.hi
	DoClmadLo                          // clmad.lo
	DoClmadHi                          // clmad.hi
	DoSad                              // sad
	DoDiv                              // div
	DoDivFull                          // div.full
	DoRem                              // rem
	DoAbs                              // abs
	DoNeg                              // neg
	DoMin                              // min
	DoMax                              // max
	DoDp4a                             // dp4a
	DoDp2aLo                           // dp2a.lo
	DoDp2aHi                           // dp2a.hi
	DoTestFloat                        // testp
	DoCopySign                         // copysign
	DoRcp                              // rcp
	DoSqrt                             // sqrt
	DoRsqrt                            // rsqrt
	DoSin                              // sin
	DoCos                              // cos
	DoLg2                              // lg2
	DoEx2                              // ex2
	DoTanh                             // tanh
	DoAtomic                           // atom
	DoReduce                           // red
	DoReduceAsync                      // red.async
	DoMultimemLoadReduce               // multimem.ld_reduce
	DoMultimemStore                    // multimem.st
	DoMultimemReduce                   // multimem.red
	DoMultimemStoreAsync               // multimem.st.async
	DoMultimemReduceAsync              // multimem.red.async
	DoBarrierSync                      // bar, bar.cta, barrier, barrier.cta
	DoBarrierArrive                    // bar.arrive, bar.cta.arrive, barrier.arrive, barrier.cta.arrive
	DoBarrierReduce                    // bar.red, bar.cta.red, barrier.red, barrier.cta.red
	DoClusterArrive                    // barrier.cluster.arrive
	DoClusterWait                      // barrier.cluster.wait
	DoFence                            // membar, fence
	DoProxyFence                       // membar.proxy, fence.proxy
	DoGridDependency                   // griddepcontrol
	DoTryCancel                        // clusterlaunchcontrol.try_cancel.async
	DoQueryCancel                      // clusterlaunchcontrol.query_cancel
	DoPrefetch                         // prefetch, prefetchu
	DoApplyPriority                    // applypriority
	DoBulkApplyPriority                // applypriority.async.bulk
	DoDiscard                          // discard
	DoCreatePolicy                     // createpolicy.fractional, createpolicy.range, createpolicy.cvt
	DoSet                              // set
	DoSetp                             // setp
	DoSelp                             // selp
	DoSlct                             // slct
	DoBranch                           // bra
	DoIndexedBranch                    // brx.idx
	DoCall                             // call
	DoReturn                           // ret
	DoExit                             // exit
	DoTrap                             // trap
	DoBreakpoint                       // brkpt
	DoAlloca                           // alloca
	DoStackSave                        // stacksave
	DoStackRestore                     // stackrestore
	DoSleep                            // nanosleep
	DoPerformanceEvent                 // pmevent, pmevent.mask
	DoRaiseRegisters                   // setmaxnreg.inc
	DoLowerRegisters                   // setmaxnreg.dec
	DoMov                              // mov
	DoPrmt                             // prmt
	DoCvt                              // cvt
	DoCvtPack                          // cvt.pack
	DoAsyncCopy                        // cp.async
	DoAsyncCommit                      // cp.async.commit_group
	DoAsyncWait                        // cp.async.wait_group
	DoAsyncWaitAll                     // cp.async.wait_all
	DoBulkCopy                         // cp.async.bulk
	DoMultimemBulkCopy                 // multimem.cp.async.bulk
	DoBulkReduce                       // cp.reduce.async.bulk
	DoMultimemBulkReduce               // multimem.cp.reduce.async.bulk
	DoBulkPrefetch                     // cp.async.bulk.prefetch
	DoBulkCommit                       // cp.async.bulk.commit_group
	DoBulkWait                         // cp.async.bulk.wait_group
	DoFabricGet                        // fabric.try_get.async
	DoFabricPut                        // fabric.try_put.async
	DoFabricReduce                     // fabric.try_red.async
	DoFabricPullReduce                 // fabric.try_pullred.async
	DoFabricAtomic                     // fabric.try_atom.async
	DoFabricTensorGet                  // fabric.try_get.async.tensor
	DoFabricTensorPut                  // fabric.try_put.async.tensor
	DoFabricTensorReduce               // fabric.try_red.async.tensor
	DoFabricSubmit                     // fabric.submit
	DoFabricWait                       // fabric.wait
	DoLoad                             // ld, ldu
	DoStore                            // st
	DoStoreAsync                       // st.async
	DoBulkFill                         // st.bulk
	DoAnd                              // and
	DoOr                               // or
	DoXor                              // xor
	DoNot                              // not
	DoCnot                             // cnot
	DoLop3                             // lop3
	DoShfLeft                          // shf.l
	DoShfRight                         // shf.r
	DoShl                              // shl
	DoShr                              // shr
	DoPopc                             // popc
	DoClz                              // clz
	DoBfind                            // bfind
	DoFns                              // fns
	DoBrev                             // brev
	DoBfe                              // bfe
	DoBfi                              // bfi
	DoSzext                            // szext
	DoBmsk                             // bmsk
	DoMbarrierInit                     // mbarrier.init
	DoMbarrierInval                    // mbarrier.inval
	DoMbarrierExpect                   // mbarrier.expect_tx
	DoMbarrierComplete                 // mbarrier.complete_tx
	DoMbarrierArrive                   // mbarrier.arrive
	DoMbarrierArriveExpect             // mbarrier.arrive.expect_tx
	DoMbarrierArriveDrop               // mbarrier.arrive_drop
	DoMbarrierArriveDropExpect         // mbarrier.arrive_drop.expect_tx
	DoAsyncArrive                      // cp.async.mbarrier.arrive
	DoMbarrierTestWait                 // mbarrier.test_wait
	DoMbarrierTestWaitParity           // mbarrier.test_wait.parity
	DoMbarrierTryWait                  // mbarrier.try_wait
	DoMbarrierTryWaitParity            // mbarrier.try_wait.parity
	DoMbarrierPendingCount             // mbarrier.pending_count
	DoMbarrierCheckLayout              // mbarrier.check_layout
	DoMma                              // mma
	DoLoadMatrix                       // ldmatrix
	DoStoreMatrix                      // stmatrix
	DoMoveMatrix                       // movmatrix
	DoSparseCompress                   // spcompress
	DoSparseDecompress                 // spdecompress
	DoSurfaceLoad                      // suld.b
	DoSurfaceStore                     // sust.b
	DoSurfaceStoreSample               // sust.p
	DoSurfaceReduce                    // sured.b
	DoSurfaceReduceSample              // sured.p
	DoSurfaceQuery                     // suq
	DoTcgen05Alloc                     // tcgen05.alloc
	DoTcgen05Dealloc                   // tcgen05.dealloc
	DoTcgen05Relinquish                // tcgen05.relinquish_alloc_permit
	DoTcgen05Load                      // tcgen05.ld
	DoTcgen05LoadReduce                // tcgen05.ld.red
	DoTcgen05LoadCompress              // tcgen05.ld.spcompress
	DoTcgen05LoadReduceCompress        // tcgen05.ld.red.spcompress
	DoTcgen05Store                     // tcgen05.st
	DoTcgen05WaitLoad                  // tcgen05.wait::ld
	DoTcgen05WaitStore                 // tcgen05.wait::st
	DoTcgen05Copy                      // tcgen05.cp
	DoTcgen05Shift                     // tcgen05.shift
	DoTcgen05FenceBefore               // tcgen05.fence::before_thread_sync
	DoTcgen05FenceAfter                // tcgen05.fence::after_thread_sync
	DoTcgen05Commit                    // tcgen05.commit
	DoTcgen05Mma                       // tcgen05.mma
	DoTcgen05MmaWs                     // tcgen05.mma.ws
	DoTensorCopy                       // cp.async.bulk.tensor
	DoTensorReduce                     // cp.reduce.async.bulk.tensor
	DoTensorPrefetch                   // cp.async.bulk.prefetch.tensor
	DoTensorApplyPriority              // applypriority.async.bulk.tensor
	DoTensorMapReplace                 // tensormap.replace
	DoTensorMapCopy                    // tensormap.cp_fenceproxy
	DoTexture                          // tex, tex.base
	DoTextureLevel                     // tex.level
	DoTextureGradient                  // tex.grad
	DoTextureGather                    // tld4
	DoTextureQuery                     // txq
	DoTextureQueryLevel                // txq.level
	DoTestHandle                       // istypep
	DoVadd                             // vadd
	DoVsub                             // vsub
	DoVabsdiff                         // vabsdiff
	DoVmin                             // vmin
	DoVmax                             // vmax
	DoVshl                             // vshl
	DoVshr                             // vshr
	DoVmad                             // vmad
	DoVset                             // vset
	DoVadd2                            // vadd2
	DoVsub2                            // vsub2
	DoVavrg2                           // vavrg2
	DoVabsdiff2                        // vabsdiff2
	DoVmin2                            // vmin2
	DoVmax2                            // vmax2
	DoVset2                            // vset2
	DoVadd4                            // vadd4
	DoVsub4                            // vsub4
	DoVavrg4                           // vavrg4
	DoVabsdiff4                        // vabsdiff4
	DoVmin4                            // vmin4
	DoVmax4                            // vmax4
	DoVset4                            // vset4
	DoShuffle                          // shfl
	DoVote                             // vote
	DoMatch                            // match
	DoActiveMask                       // activemask
	DoRedux                            // redux
	DoElect                            // elect
	DoWarpSync                         // bar.warp
	DoWgmma                            // wgmma.mma_async
	DoWgmmaFence                       // wgmma.fence
	DoWgmmaCommit                      // wgmma.commit_group
	DoWgmmaWait                        // wgmma.wait_group
	DoWmmaLoadA                        // wmma.load.a
	DoWmmaLoadB                        // wmma.load.b
	DoWmmaLoadC                        // wmma.load.c
	DoWmmaStore                        // wmma.store.d
	DoWmma                             // wmma.mma
)

// NumActions is the length of an array that an Action indexes.
const NumActions = 232

var actionNames = [NumActions]string{
	"",
	"TestSpace",
	"ToGeneric",
	"FromGeneric",
	"MapAddress",
	"GetRank",
	"Add",
	"Sub",
	"AddCarry",
	"SubCarry",
	"Mul",
	"MulLo",
	"MulHi",
	"MulWide",
	"Fma",
	"MadLo",
	"MadHi",
	"MadWide",
	"MadCarryLo",
	"MadCarryHi",
	"Mul24Lo",
	"Mul24Hi",
	"Mad24Lo",
	"Mad24Hi",
	"ClmadLo",
	"ClmadHi",
	"Sad",
	"Div",
	"DivFull",
	"Rem",
	"Abs",
	"Neg",
	"Min",
	"Max",
	"Dp4a",
	"Dp2aLo",
	"Dp2aHi",
	"TestFloat",
	"CopySign",
	"Rcp",
	"Sqrt",
	"Rsqrt",
	"Sin",
	"Cos",
	"Lg2",
	"Ex2",
	"Tanh",
	"Atomic",
	"Reduce",
	"ReduceAsync",
	"MultimemLoadReduce",
	"MultimemStore",
	"MultimemReduce",
	"MultimemStoreAsync",
	"MultimemReduceAsync",
	"BarrierSync",
	"BarrierArrive",
	"BarrierReduce",
	"ClusterArrive",
	"ClusterWait",
	"Fence",
	"ProxyFence",
	"GridDependency",
	"TryCancel",
	"QueryCancel",
	"Prefetch",
	"ApplyPriority",
	"BulkApplyPriority",
	"Discard",
	"CreatePolicy",
	"Set",
	"Setp",
	"Selp",
	"Slct",
	"Branch",
	"IndexedBranch",
	"Call",
	"Return",
	"Exit",
	"Trap",
	"Breakpoint",
	"Alloca",
	"StackSave",
	"StackRestore",
	"Sleep",
	"PerformanceEvent",
	"RaiseRegisters",
	"LowerRegisters",
	"Mov",
	"Prmt",
	"Cvt",
	"CvtPack",
	"AsyncCopy",
	"AsyncCommit",
	"AsyncWait",
	"AsyncWaitAll",
	"BulkCopy",
	"MultimemBulkCopy",
	"BulkReduce",
	"MultimemBulkReduce",
	"BulkPrefetch",
	"BulkCommit",
	"BulkWait",
	"FabricGet",
	"FabricPut",
	"FabricReduce",
	"FabricPullReduce",
	"FabricAtomic",
	"FabricTensorGet",
	"FabricTensorPut",
	"FabricTensorReduce",
	"FabricSubmit",
	"FabricWait",
	"Load",
	"Store",
	"StoreAsync",
	"BulkFill",
	"And",
	"Or",
	"Xor",
	"Not",
	"Cnot",
	"Lop3",
	"ShfLeft",
	"ShfRight",
	"Shl",
	"Shr",
	"Popc",
	"Clz",
	"Bfind",
	"Fns",
	"Brev",
	"Bfe",
	"Bfi",
	"Szext",
	"Bmsk",
	"MbarrierInit",
	"MbarrierInval",
	"MbarrierExpect",
	"MbarrierComplete",
	"MbarrierArrive",
	"MbarrierArriveExpect",
	"MbarrierArriveDrop",
	"MbarrierArriveDropExpect",
	"AsyncArrive",
	"MbarrierTestWait",
	"MbarrierTestWaitParity",
	"MbarrierTryWait",
	"MbarrierTryWaitParity",
	"MbarrierPendingCount",
	"MbarrierCheckLayout",
	"Mma",
	"LoadMatrix",
	"StoreMatrix",
	"MoveMatrix",
	"SparseCompress",
	"SparseDecompress",
	"SurfaceLoad",
	"SurfaceStore",
	"SurfaceStoreSample",
	"SurfaceReduce",
	"SurfaceReduceSample",
	"SurfaceQuery",
	"Tcgen05Alloc",
	"Tcgen05Dealloc",
	"Tcgen05Relinquish",
	"Tcgen05Load",
	"Tcgen05LoadReduce",
	"Tcgen05LoadCompress",
	"Tcgen05LoadReduceCompress",
	"Tcgen05Store",
	"Tcgen05WaitLoad",
	"Tcgen05WaitStore",
	"Tcgen05Copy",
	"Tcgen05Shift",
	"Tcgen05FenceBefore",
	"Tcgen05FenceAfter",
	"Tcgen05Commit",
	"Tcgen05Mma",
	"Tcgen05MmaWs",
	"TensorCopy",
	"TensorReduce",
	"TensorPrefetch",
	"TensorApplyPriority",
	"TensorMapReplace",
	"TensorMapCopy",
	"Texture",
	"TextureLevel",
	"TextureGradient",
	"TextureGather",
	"TextureQuery",
	"TextureQueryLevel",
	"TestHandle",
	"Vadd",
	"Vsub",
	"Vabsdiff",
	"Vmin",
	"Vmax",
	"Vshl",
	"Vshr",
	"Vmad",
	"Vset",
	"Vadd2",
	"Vsub2",
	"Vavrg2",
	"Vabsdiff2",
	"Vmin2",
	"Vmax2",
	"Vset2",
	"Vadd4",
	"Vsub4",
	"Vavrg4",
	"Vabsdiff4",
	"Vmin4",
	"Vmax4",
	"Vset4",
	"Shuffle",
	"Vote",
	"Match",
	"ActiveMask",
	"Redux",
	"Elect",
	"WarpSync",
	"Wgmma",
	"WgmmaFence",
	"WgmmaCommit",
	"WgmmaWait",
	"WmmaLoadA",
	"WmmaLoadB",
	"WmmaLoadC",
	"WmmaStore",
	"Wmma",
}
