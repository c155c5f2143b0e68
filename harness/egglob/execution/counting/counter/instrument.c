/* Rewrite each block of the entry's code, so that it counts itself and stays within its bounds. */
#include "counter.h"

#include "libvex.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"

#define NEAR (MARGIN / 4) /* so that any two such offsets are within a margin of each other */

Long interrupt_at;
Bool has_asked;

static IRSB *block; /* the one being written */
static Addr address; /* of the instruction that it has reached */
static IRTemp checked[64]; /* the bases of its stores so far */
static UInt checked_count;

static void emit(IRStmt *statement) { addStmtToIRSB(block, statement); }
IRExpr *word(ULong value) { return IRExpr_Const(IRConst_U64(value)); }

static IRExpr *value_of(IRExpr *expression) {
  IRTemp name = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, expression));
  emit(IRStmt_WrTmp(name, expression));
  return IRExpr_RdTmp(name);
}

static IRExpr *convert(IROp op, IRExpr *a) { return value_of(IRExpr_Unop(op, a)); }
static IRExpr *apply(IROp op, IRExpr *a, IRExpr *b) { return value_of(IRExpr_Binop(op, a, b)); }
static IRExpr *load(Long *at) { return value_of(IRExpr_Load(Iend_LE, Ity_I64, word((Addr)at))); }

static void leave_if(IRExpr *condition, IRJumpKind kind) {
  emit(IRStmt_Exit(condition, kind, IRConst_U64(address), OFFSET(RIP)));
}

static Bool is_branch(const IRStmt *stmt) {
  return stmt->tag == Ist_Exit && stmt->Ist.Exit.jk == Ijk_Boring;
}

/* The instructions up to the next branch are counted before they run, so a fault can't save any. */
static void count_ahead(const IRSB *code, Int from, IRExpr *so_far) {
  Long ahead = 0;
  for (Int at = from; at < code->stmts_used && !is_branch(code->stmts[at]); at++)
    ahead += code->stmts[at]->tag == Ist_IMark;
  if (!ahead) return;
  IRExpr *sum = apply(Iop_Add64, so_far ?: load(&ledger.instructions), word(ahead));
  emit(IRStmt_Store(Iend_LE, word((Addr)&ledger.instructions), sum));
}

/* The value to which this one adds only small constants, as a run of pushes does. */
static IRTemp base_of(const IRSB *code, Int before, IRTemp value) {
  Long distance = 0;
  for (Int at = before - 1; at >= 0; at--) {
    if (code->stmts[at]->tag != Ist_WrTmp || code->stmts[at]->Ist.WrTmp.tmp != value) continue;
    const IRExpr *sum = code->stmts[at]->Ist.WrTmp.data;
    if (sum->tag != Iex_Binop) break;
    IROp op = sum->Iex.Binop.op;
    const IRExpr *base = sum->Iex.Binop.arg1, *step = sum->Iex.Binop.arg2;
    if ((op != Iop_Add64 && op != Iop_Sub64) || base->tag != Iex_RdTmp || step->tag != Iex_Const)
      break;
    Long size = step->Iex.Const.con->Ico.U64;
    if (size <= -NEAR || size >= NEAR || (distance += size < 0 ? -size : size) >= NEAR) break;
    value = base->Iex.RdTmp.tmp;
  }
  return value;
}

static Bool was_checked(IRTemp base) {
  for (UInt at = 0; at < checked_count; at++)
    if (checked[at] == base) return True;
  if (checked_count < LENGTH(checked)) checked[checked_count++] = base;
  return False;
}

static void guard_store(const IRSB *code, Int at, IRExpr *target) {
  if (target->tag == Iex_RdTmp && was_checked(base_of(code, at, target->Iex.RdTmp.tmp))) return;
  if (target->tag == Iex_Const && !is_guarded(target->Iex.Const.con->Ico.U64, 1)) return;
  IRExpr *into_image = apply(Iop_Sub64, target, word(IMAGE_START));
  leave_if(apply(Iop_CmpLT64U, into_image, word(IMAGE_SIZE - MARGIN)), Ijk_SigSEGV);
  leave_if(apply(Iop_CmpLE64U, word(HEAP_START), target), Ijk_SigSEGV);
}

static IRExpr *target_of(const IRStmt *stmt) {
  switch (stmt->tag) {
  case Ist_Store: return stmt->Ist.Store.addr;
  case Ist_StoreG: return stmt->Ist.StoreG.details->addr;
  case Ist_CAS: return stmt->Ist.CAS.details->addr;
  case Ist_Dirty:
    return stmt->Ist.Dirty.details->mFx > Ifx_Read ? stmt->Ist.Dirty.details->mAddr : NULL;
  default: return NULL;
  }
}

/* Valgrind would run these instructions for real. */
static void replace_helper(IRDirty *call) {
  static const struct { const HChar *name; void *ours; } HELPERS[] = {
      {"amd64g_dirtyhelper_RDTSC", counted_rdtsc}, {"amd64g_dirtyhelper_RDTSCP", counted_rdtscp},
      {"amd64g_dirtyhelper_RDRAND", seeded_rdrand}, {"amd64g_dirtyhelper_RDSEED", seeded_rdrand}};
  for (UInt at = 0; at < LENGTH(HELPERS); at++)
    if (!VG_(strcmp)(call->cee->name, HELPERS[at].name)) call->cee->addr = HELPERS[at].ours;
}

/* AMD and Intel estimate 1/x and 1/sqrt(x) differently. The true values will do for both. */
static IRExpr *without_estimate(IRExpr *value) {
  IROp op = value->tag == Iex_Unop ? value->Iex.Unop.op : Iop_INVALID;
  Bool is_wide = op == Iop_RecipEst32Fx8 || op == Iop_RSqrtEst32Fx8;
  Bool is_single = op == Iop_RecipEst32F0x4 || op == Iop_RSqrtEst32F0x4;
  if (!is_wide && !is_single && op != Iop_RecipEst32Fx4 && op != Iop_RSqrtEst32Fx4) return value;
  IRExpr *given = value->Iex.Unop.arg, *x = given, *nearest = IRExpr_Const(IRConst_U32(0));
  IRExpr *ones = apply(Iop_64HLtoV128, word(0x3F8000003F800000), word(0x3F8000003F800000));
  if (op == Iop_RSqrtEst32Fx8) x = convert(Iop_Sqrt32Fx8, x);
  if (op == Iop_RSqrtEst32Fx4 || op == Iop_RSqrtEst32F0x4) x = apply(Iop_Sqrt32Fx4, nearest, x);
  if (is_wide) return IRExpr_Triop(Iop_Div32Fx8, nearest, apply(Iop_V128HLtoV256, ones, ones), x);
  IRExpr *each = IRExpr_Triop(Iop_Div32Fx4, nearest, ones, x);
  if (!is_single) return each;
  return IRExpr_Binop(Iop_SetV128lo32, given, convert(Iop_V128to32, value_of(each)));
}

static ULong rounded(IRRoundingMode mode, ULong bits) {
  union { ULong bits; double x; } number = {bits};
  number.x = mode == Irrm_NegINF   ? __builtin_floor(number.x)
           : mode == Irrm_PosINF ? __builtin_ceil(number.x)
           : mode == Irrm_ZERO   ? __builtin_trunc(number.x)
                                 : __builtin_rint(number.x);
  return number.bits;
}

/* Valgrind would round to a whole number on the x87 unit, whose registers are all the entry's. */
static IRExpr *without_x87(IRExpr *value) {
  IROp op = value->tag == Iex_Binop ? value->Iex.Binop.op : Iop_INVALID;
  if (op != Iop_RoundF64toInt && op != Iop_RoundF32toInt) return value;
  IRExpr *mode = convert(Iop_32Uto64, value->Iex.Binop.arg1), *x = value->Iex.Binop.arg2;
  if (op == Iop_RoundF32toInt) x = convert(Iop_F32toF64, x);
  IRExpr **arguments = mkIRExprVec_2(mode, convert(Iop_ReinterpF64asI64, x));
  x = value_of(mkIRExprCCall(Ity_I64, 0, "rounded", rounded, arguments));
  x = convert(Iop_ReinterpI64asF64, x);
  return op == Iop_RoundF64toInt ? x : apply(Iop_F64toF32, IRExpr_Const(IRConst_U32(0)), x);
}

static void mend_ending(void) {
  switch (block->jumpkind) {
  case Ijk_Sys_syscall:
    emit(IRStmt_Store(Iend_LE, word((Addr)&has_asked), IRExpr_Const(IRConst_U8(True))));
    break;
  case Ijk_ClientReq: /* which could have Valgrind run the entry's code for real */
  case Ijk_Yield: block->jumpkind = Ijk_Boring; break;
  case Ijk_Boring: case Ijk_Call: case Ijk_Ret: case Ijk_InvalICache: case Ijk_NoDecode:
  case Ijk_SigTRAP: case Ijk_SigSEGV: case Ijk_SigILL: break;
  default: block->jumpkind = Ijk_NoDecode;
  }
}

IRSB *instrument(VgCallbackClosure *closure, IRSB *code, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host, IRType guest_word,
                 IRType host_word) {
  block = deepCopyIRSBExceptStmts(code), checked_count = 0;
  Bool has_begun = False; /* what comes before the first instruction is Valgrind's own */
  for (Int at = 0; at < code->stmts_used; at++) {
    IRStmt *statement = code->stmts[at];
    if (statement->tag == Ist_IMark) address = statement->Ist.IMark.addr;
    if (statement->tag == Ist_IMark && !has_begun) {
      IRExpr *so_far = load(&ledger.instructions);
      leave_if(apply(Iop_CmpLE64S, load(&interrupt_at), so_far), Ijk_Sys_syscall);
      count_ahead(code, at, so_far);
      has_begun = True;
    }
    if (statement->tag == Ist_Dirty) replace_helper(statement->Ist.Dirty.details);
    if (statement->tag == Ist_WrTmp)
      statement->Ist.WrTmp.data = without_x87(without_estimate(statement->Ist.WrTmp.data));
    if (target_of(statement)) guard_store(code, at, target_of(statement));
    emit(statement);
    if (has_begun && is_branch(statement)) count_ahead(code, at + 1, NULL);
  }
  mend_ending();
  return block;
}

/* Valgrind would check all that a JIT made, each time it ran. Only writable code can change. */
static UInt writable_extents(void *closure, VexRegisterUpdates *updates,
                             const VexGuestExtents *extents) {
  UInt writable = 0;
  for (UInt at = 0; at < extents->n_used; at++) {
    const NSegment *segment = VG_(am_find_nsegment)(extents->base[at]);
    writable |= (!segment || segment->hasW) << at;
  }
  return writable;
}

VexTranslateResult __real_LibVEX_Translate(VexTranslateArgs *);
VexTranslateResult __wrap_LibVEX_Translate(VexTranslateArgs *arguments) {
  arguments->needs_self_check = writable_extents;
  return __real_LibVEX_Translate(arguments);
}

/* Valgrind works these out bit by bit. The fixed target has an instruction for them. */
void __wrap_h_generic_calc_MAddF64(double *sum, double *x, double *y, double *z) {
  *sum = __builtin_fma(*x, *y, *z);
}

void __wrap_h_generic_calc_MAddF32(float *sum, float *x, float *y, float *z) {
  *sum = __builtin_fmaf(*x, *y, *z);
}
