/* Take over the instructions that Valgrind would get wrong, or that the count would misprice. */
#include "counter.h"

#include <sys/mman.h>
#include <sys/param.h>

#include "pub_tool_libcbase.h"

#define LONGEST 15      /* bytes of an instruction */
#define STORE_BYTE 0x88 /* an opcode */
#define STRIDE 16       /* bytes that a loop of vectors reads or writes in about one instruction */
#define PIECE 65536     /* bytes, after which a timer may ring or another thread take its turn */

/* Do what can be done at once of a `rep stos` or `rep movs`. The instruction then does the rest. */
static void repeat(VexGuestAMD64State *cpu, ULong width, ULong copies) {
  ULong size = MIN(cpu->guest_RCX, PIECE / width) * width & -STRIDE, words = size / 8;
  Addr to = cpu->guest_RDI, from = cpu->guest_RSI;
  if (!size || cpu->guest_DFLAG != 1 || !is_entrys((void *)to, size, PROT_WRITE)) return;
  if (copies && (to - from < size || !is_entrys((void *)from, size, PROT_READ))) return;
  ledger.instructions += (1 + copies) * size / STRIDE;
  ULong mask = -1ULL >> (64 - 8 * width), pattern = (cpu->guest_RAX & mask) * (-1ULL / mask);
  if (copies) __asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(words) : : "memory");
  else __asm__ volatile("rep stosq" : "+D"(to), "+c"(words) : "a"(pattern) : "memory");
  cpu->guest_RDI = to, cpu->guest_RSI = from, cpu->guest_RCX -= size / width;
}

static void translate_repeat(IRSB *block, const UChar *code) {
  Bool has_rep = False;
  ULong width = 4;
  for (; *code == 0xF3 || *code == 0x66; code++) *code == 0xF3 ? has_rep = True : (width = 2);
  if (*code >> 4 == 4 && *code++ & 8) width = 8; /* REX.W */
  Bool copies = (*code | 1) == 0xA5;
  if (!has_rep || (!copies && (*code | 1) != 0xAB)) return;
  IRExpr **arguments = mkIRExprVec_3(IRExpr_GSPTR(), word(*code & 1 ? width : 1), word(copies));
  IRDirty *call = unsafeIRDirty_0_N(0, "repeat", repeat, arguments);
  call->mFx = Ifx_Modify, call->mAddr = word(0), call->mSize = 1; /* it guards itself */
  UShort registers = OFFSET(RIP) - OFFSET(RAX); /* the flags lie between */
  call->fxState[call->nFxState++] = (typeof(*call->fxState)){Ifx_Modify, OFFSET(RAX), registers};
  addStmtToIRSB(block, IRStmt_Dirty(call));
}

static Bool is_prefix(UChar byte) {
  return byte >> 4 == 4 || (byte && VG_(strchr)("\x26\x2E\x36\x3E\x64\x65\x66\x67\xF2\xF3", byte));
}

typedef struct { UInt size, rest[3]; } Decoded; /* its size is 0 if it is no instruction */
Decoded __real_disInstr_AMD64(IRSB *, const UChar *, Long, Addr, VexArch, void *, void *,
                              VexEndness, Bool);
Decoded __wrap_disInstr_AMD64(IRSB *block, const UChar *start, Long offset, Addr address,
                              VexArch arch, void *processor, void *abi, VexEndness order,
                              Bool complains) {
#define DECODE(start, offset) \
  __real_disInstr_AMD64(block, start, offset, address, arch, processor, abi, order, complains)
  const UChar *code = start + offset;
  Int first = block->stmts_used, opcode = 0;
  translate_repeat(block, code);
  while (opcode < LONGEST && is_prefix(code[opcode])) opcode++;
  if (code[opcode] >> 3 != 0xD8 >> 3) return DECODE(start, offset);

  /* It is for the x87 unit. Valgrind works out its operand, as that of a plain store. */
  UChar store[2 * LONGEST] = {0};
  Bool ends_soon = !is_entrys(code, LONGEST, PROT_EXEC);
  VG_(memcpy)(store, code, ends_soon ? MIN(LONGEST, PAGE - address % PAGE) : LONGEST);
  store[opcode] = STORE_BYTE;
  Decoded decoded = DECODE(store, 0);
  if (!decoded.size) return decoded;
  IRStmt *moves_on = block->stmts[block->stmts_used - 1];
  IRExpr *operand = NULL;
  for (Int at = first; at < block->stmts_used; at++)
    if (block->stmts[at]->tag == Ist_Store) operand = block->stmts[first = at]->Ist.Store.addr;
  block->stmts_used = first;
  translate_x87(block, code[opcode], store[opcode + 1], operand);
  addStmtToIRSB(block, moves_on);
  return decoded;
}
