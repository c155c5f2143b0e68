/* The x87 unit, which computes `long double`. Valgrind would give it only a double's precision, so
   the processor runs each of its instructions for real. */
#include "counter.h"

#include <sys/ucontext.h>

#include "pub_tool_guest.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"

#define ZERO_PARITY_CARRY 0x45 /* the flags that it reads or sets */
#define SHADOW 1, 0, sizeof unit /* which Valgrind keeps for each thread and each signal's frame */

ULong amd64g_calculate_rflags_all(ULong, ULong, ULong, ULong);

/* The running thread's. Valgrind resets the real unit whenever it resumes the entry's code. */
static struct { UShort control, rest_of_fnsave[53]; Bool is_used; } unit;
static Bool is_loaded;

/* Each opcode with each second byte, and then a return. */
extern const UChar X87_CODE[8][256][3];
__asm__(".pushsection .text; X87_CODE: .set .Lat, 0; .rept 8 * 256;"
        ".byte 0xD8 + (.Lat >> 8), .Lat & 255, 0xC3; .set .Lat, .Lat + 1; .endr; .popsection");

/* Returns the flags, and above their byte what the instruction left in AX. */
static ULong run(const UChar *code, Addr operand, ULong flags) {
  static const UShort VALGRINDS = 0x27F; /* the control word that it must find */
  if (!is_loaded) {
    VG_(get_shadow_regs_area)(VG_(get_running_tid)(), (UChar *)&unit, SHADOW);
    if (unit.is_used) __asm__ volatile("frstor %0" : : "m"(unit));
    else unit.control = 0x37F; /* as a process starts */
    is_loaded = unit.is_used = True;
  }
  ULong ax = flags << 8, result;
  __asm__ volatile("fldcw %2; sahf; call *%3; mov %0, %1; lahf; fnstcw %2; fldcw %4"
                   : "+&a"(ax), "=&r"(result), "+m"(unit.control)
                   : "r"(code), "m"(VALGRINDS), "D"(operand)
                   : "memory");
  return result << 8 | (ax >> 8 & ZERO_PARITY_CARRY);
}

/* If a fault stopped the entry's code, the unit's state is in the context that the kernel gave. */
void save_x87(ThreadId thread, const void *context) {
  if (!is_loaded) return;
  if (context)
    __asm__ volatile("fxrstor (%0)" : : "r"(((ucontext_t *)context)->uc_mcontext.fpregs));
  UShort control = unit.control;
  __asm__ volatile("fnsave %0" : "+m"(unit));
  unit.control = control, is_loaded = False;
  VG_(set_shadow_regs_area)(thread, SHADOW, (UChar *)&unit);
}

void reset_x87(ThreadId thread) {
  VG_(set_shadow_regs_area)(thread, SHADOW, (UChar[sizeof unit]){0});
}

/* `operand` is the address that it uses, or null if it has only registers. */
void translate_x87(IRSB *block, UChar opcode, UChar second, IRExpr *operand) {
  Bool moves_if = !operand && (opcode == 0xDA || opcode == 0xDB) && second < 0xE0;
  Bool compares = (opcode == 0xDB || opcode == 0xDF) && second >= 0xE8 && second < 0xF8;
  IRExpr *flags = word(0);
  if (moves_if)
    flags = mkIRExprCCall(Ity_I64, 0, "flags", amd64g_calculate_rflags_all,
                          mkIRExprVec_4(GET(CC_OP), GET(CC_DEP1), GET(CC_DEP2), GET(CC_NDEP)));
  const UChar *code = X87_CODE[opcode - 0xD8][operand ? (second & 070) | 7 /* at RDI */ : second];
  IRTemp name = newIRTemp(block->tyenv, Ity_I64);
  IRExpr **arguments = mkIRExprVec_3(word((Addr)code), operand ?: word(0), flags);
  IRDirty *call = unsafeIRDirty_1_N(name, 0, "x87", run, arguments);
  if (operand) call->mFx = Ifx_Modify, call->mAddr = operand, call->mSize = 1; /* to be guarded */
  addStmtToIRSB(block, IRStmt_Dirty(call));

  IRExpr *result = IRExpr_RdTmp(name);
#define PUT(register, value) addStmtToIRSB(block, IRStmt_Put(OFFSET(register), value))
  if (compares) { /* operation 0 takes the flags as they are given */
    PUT(CC_OP, word(0)), PUT(CC_DEP2, word(0)), PUT(CC_NDEP, word(0));
    PUT(CC_DEP1, IRExpr_Binop(Iop_And64, result, word(ZERO_PARITY_CARRY)));
  }
  if (opcode == 0xDF && second == 0xE0) /* fnstsw %ax */
    PUT(RAX, IRExpr_Unop(Iop_64to16, IRExpr_Binop(Iop_Shr64, result, IRExpr_Const(IRConst_U8(8)))));
}
