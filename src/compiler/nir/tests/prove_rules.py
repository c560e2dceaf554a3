"""Proves with z3 that the integer and boolean rewrite rules hold for all values."""
import sys

import z3

from nir_rule_language import Rule
from nir_rules import LATE_RULES, RULES


def word(value, bits=32):
    return z3.BitVecVal(value, bits)


def bit(condition):
    return z3.If(condition, word(1, 1), word(0, 1))


def resize(value, bits, extend=z3.ZeroExt):
    return z3.Extract(bits - 1, 0, extend(64, value))


def shift_count(value, count):
    return resize(count, value.size()) & value.size() - 1


def high_half(a, b, extend):
    bits = a.size()
    return z3.Extract(2 * bits - 1, bits, extend(bits, a) * extend(bits, b))


def division(divide):
    return lambda a, b: z3.If(b == 0, word(-1, a.size()), divide(a, b))


def find_lsb(a):
    result = word(-1)
    for i in reversed(range(32)):
        result = z3.If(z3.Extract(i, i, a) == 1, word(i), result)
    return result


def signed_field(a, offset, count):
    spare = 32 - (count & 31)
    return z3.If(count & 31 == 0, word(0), (a >> (offset & 31)) << spare >> spare)


def dot_bytes(extend_a, extend_b):
    def byte(value, i, extend):
        return extend(24, z3.Extract(8 * i + 7, 8 * i, value))

    return lambda a, b, c: c + sum(byte(a, i, extend_a) * byte(b, i, extend_b) for i in range(4))


OPERATIONS = {
    "inot": lambda a: ~a,
    "iand": lambda a, b: a & b,
    "ior": lambda a, b: a | b,
    "ixor": lambda a, b: a ^ b,
    "bcsel": lambda c, a, b: z3.If(c == 1, a, b),
    "ineg": lambda a: -a,
    "iabs": lambda a: z3.If(a < 0, -a, a),
    "iadd": lambda a, b: a + b,
    "imul": lambda a, b: a * b,
    "imul_high": lambda a, b: high_half(a, b, z3.SignExt),
    "umul_high": lambda a, b: high_half(a, b, z3.ZeroExt),
    "udiv": division(z3.UDiv),
    "umod": division(z3.URem),
    "idiv": division(lambda a, b: a / b),
    "irem": division(z3.SRem),
    "imod": division(lambda a, b: a % b),
    "imin": lambda a, b: z3.If(a < b, a, b),
    "imax": lambda a, b: z3.If(a < b, b, a),
    "umin": lambda a, b: z3.If(z3.ULT(a, b), a, b),
    "umax": lambda a, b: z3.If(z3.ULT(a, b), b, a),
    "ishl": lambda a, b: a << shift_count(a, b),
    "ishr": lambda a, b: a >> shift_count(a, b),
    "ushr": lambda a, b: z3.LShR(a, shift_count(a, b)),
    "ilt": lambda a, b: bit(a < b),
    "ige": lambda a, b: bit(a >= b),
    "ult": lambda a, b: bit(z3.ULT(a, b)),
    "uge": lambda a, b: bit(z3.UGE(a, b)),
    "ieq": lambda a, b: bit(a == b),
    "ine": lambda a, b: bit(a != b),
    "bit_count": lambda a: z3.Sum([z3.LShR(a, i) & 1 for i in range(32)]),
    "find_lsb": find_lsb,
    "ubfe": lambda a, b, c: z3.LShR(a, b & 31) & (word(1) << (c & 31)) - 1,
    "ibfe": signed_field,
    "sdot_4x8": dot_bytes(z3.SignExt, z3.SignExt),
    "udot_4x8": dot_bytes(z3.ZeroExt, z3.ZeroExt),
    "sudot_4x8": dot_bytes(z3.SignExt, z3.ZeroExt),
    "pack_64": lambda low, high: z3.Concat(high, low),
    "unpack_64_low": lambda a: z3.Extract(31, 0, a),
    "unpack_64_high": lambda a: z3.Extract(63, 32, a),
}
CONVERSIONS = {"b2i": z3.ZeroExt, "u2u": z3.ZeroExt, "i2i": z3.SignExt}


def formula(node):
    if not node.op:
        return z3.BitVec(node.name, node.size) if node.name else word(node.bits, node.size)
    srcs = [formula(src) for src in node.srcs]
    if node.op.name in CONVERSIONS:
        return resize(srcs[0], node.size, CONVERSIONS[node.op.name])
    return OPERATIONS[node.op.name](*srcs)


def is_impossible(claim):
    solver = z3.SolverFor("QF_BV")
    solver.set("timeout", 20000)
    solver.add(claim)
    return solver.check() == z3.unsat


def all_values(name, condition):
    """Every value that a condition allows, if it allows few."""
    solver, values = z3.SolverFor("QF_BV"), []
    solver.add(condition)
    while solver.check() == z3.sat:
        values.append(solver.model().eval(name, model_completion=True))
        solver.add(name != values[-1])
    return values


def as_products(term):
    """Writes a << n as a * (1 << n), which z3 can then treat as algebra."""
    if not term.children():
        return term
    srcs = [as_products(src) for src in term.children()]
    if term.decl().kind() == z3.Z3_OP_BSHL:
        return srcs[0] * (word(1, term.size()) << srcs[1])
    return term.decl()(*srcs)


def holds(rule):
    before, after = formula(rule.pattern), formula(rule.replacement)
    # undef may be anything, so it may be what the rule makes of it.
    before = z3.substitute(before, (z3.BitVec("undef", after.size()), after))
    condition = formula(rule.condition) == 1
    if z3.is_true(z3.simplify(as_products(before) - as_products(after) == 0, som=True)):
        return True

    # Multiplying and dividing by an unknown is slow, so try each power of two.
    failure = z3.And(condition, before != after)
    if any(node.op and node.op.name == "bit_count" for node in rule.condition.walk()):
        k = z3.BitVec("K", 32)
        return all(is_impossible(z3.substitute(failure, (k, value)))
                   for value in all_values(k, condition))
    return is_impossible(failure)


def main():
    wrong = [Rule("ushr(ishl(a, K), K)", "a", "", False, 32),
             Rule("idiv(a, K)", "ishr(a, find_lsb(K))", "ieq(bit_count(K), 1)", False, 32)]
    assert not any(map(holds, wrong)), "a wrong rule was proved"

    rules = [rule for rule in RULES + LATE_RULES if not any(n.is_float for n in rule.nodes())]
    unproved = [rule.text for rule in rules if not holds(rule)]
    print(f"proved {len(rules) - len(unproved)} of {len(rules)} rules", *unproved, sep="\n")
    return 1 if unproved else 0


if __name__ == "__main__":
    sys.exit(main())
