// An independent check of an answer's arithmetic, in exact fractions of BigInts.
//
// checkArithmetic(payload) works every step out again from the inputs alone, and returns
// {outcome: "passed" | "failed" | "not run", detail}. payload.py describes the payload. V8 runs this
// file during a recomputation and a browser runs it in the report, so it needs only the language.
//
// A stated value must match to 1e-35 of the largest operand behind it (at a precision of 50).
// Roots, logarithms and powers come from series carried far beyond that. A rate of return must lie
// between two close bounds at which the present value has opposite signs, and the root of an
// equation must leave no residual.
var checkArithmetic = (function () {
  "use strict";

  const VERSION = 1;
  const SETTLING_DIGITS = 10;
  const TOLERATED_DIGITS = 15;
  const LARGEST_EXPONENT = 20000;

  class Wrong extends Error {}
  class Unchecked extends Error {}

  // Fractions {n, d} with d > 0. They are not reduced: most denominators are powers of ten.

  const whole = (n) => ({ n: BigInt(n), d: 1n });
  const ZERO = whole(0);
  const ONE = whole(1);
  const tenTo = (power) =>
    power < 0 ? { n: 1n, d: 10n ** BigInt(-power) } : { n: 10n ** BigInt(power), d: 1n };
  const neg = (a) => ({ n: -a.n, d: a.d });
  const abs = (a) => (a.n < 0n ? neg(a) : a);
  const mul = (a, b) => ({ n: a.n * b.n, d: a.d * b.d });
  const sub = (a, b) => add(a, neg(b));
  const sign = (a) => (a.n > 0n) - (a.n < 0n);
  const compare = (a, b) => sign({ n: a.n * b.d - b.n * a.d });
  const trunc = (a) => whole(a.n / a.d);
  const floor = (a) => whole(a.n / a.d - (a.n % a.d < 0n ? 1n : 0n));

  function add(a, b) {
    if (a.d % b.d === 0n) return { n: a.n + b.n * (a.d / b.d), d: a.d };
    if (b.d % a.d === 0n) return { n: b.n + a.n * (b.d / a.d), d: b.d };
    return { n: a.n * b.d + b.n * a.d, d: a.d * b.d };
  }

  function div(a, b) {
    if (b.n === 0n) throw new Wrong("divides by zero");
    return b.n < 0n ? { n: -a.n * b.d, d: -a.d * b.n } : { n: a.n * b.d, d: a.d * b.n };
  }

  function parse(text) {
    const match = /^(-?\d+)(?:\.(\d+))?(?:E([-+]?\d+))?$/i.exec(text);
    if (!match) throw new Wrong(`holds ${text}, which is not a number`);
    const fraction = match[2] || "";
    const power = Number(match[3] || 0) - fraction.length;
    if (Math.abs(power) > LARGEST_EXPONENT) throw new Unchecked("is too large or too small to check");
    return mul(whole(match[1] + fraction), tenTo(power));
  }

  // The power of ten of the leading digit.
  function size(a) {
    if (a.n === 0n) return -Infinity;
    const guess = abs(a).n.toString().length - a.d.toString().length;
    return compare(abs(a), tenTo(guess)) < 0 ? guess - 1 : guess;
  }

  // Half away from zero.
  function round(a, places) {
    if (Math.abs(places) > LARGEST_EXPONENT) throw new Unchecked("is too large or too small to check");
    const scaled = mul(abs(a), tenTo(places));
    return mul(whole(BigInt(sign(a)) * ((2n * scaled.n + scaled.d) / (2n * scaled.d))), tenTo(-places));
  }

  const significant = (a, digits) => (a.n === 0n ? ZERO : round(a, digits - 1 - size(a)));

  function show(value) {
    if (typeof value !== "object") return JSON.stringify(value);
    const places = value.n === 0n ? 0 : Math.max(0, 39 - size(value));
    const digits = trunc(mul(abs(round(value, places)), tenTo(places))).n.toString().padStart(places + 1, "0");
    const fraction = digits.slice(digits.length - places).replace(/0+$/, "");
    return (value.n < 0n ? "-" : "") + digits.slice(0, digits.length - places) + (fraction && "." + fraction);
  }

  // The operations that need to know the run's precision.
  function arithmetic(precision) {
    const carried = 2 * precision + 20;
    const unit = 10n ** BigInt(carried);
    const ceiling = unit ** 3n;

    // A long sum of ratios would otherwise grow a denominator of millions of digits.
    const capped = (a) => (a.d > ceiling ? significant(a, carried) : a);
    const total = (values) => values.reduce((sum, value) => capped(add(sum, value)), ZERO);
    const fixed = (a) => (a.n * unit) / a.d;

    // Whole digits are never rounding, so they all stay.
    const settle = (a) => (a.n === 0n ? ZERO : round(a, Math.max(0, precision - SETTLING_DIGITS - 1 - size(a))));

    // ln x = 2 artanh((x - 1) / (x + 1)), in fixed point.
    function logSeries(x) {
      const z = fixed(div(sub(x, ONE), add(x, ONE)));
      let sum = 0n;
      for (let term = z, k = 1n; term !== 0n; term = (((term * z) / unit) * z) / unit, k += 2n) sum += term / k;
      return 2n * sum;
    }

    function ln(a) {
      if (a.n <= 0n) throw new Wrong("takes the logarithm or root of a number that has none");
      const twos = a.n.toString(2).length - a.d.toString(2).length;
      const near = twos > 0 ? { n: a.n, d: a.d << BigInt(twos) } : { n: a.n << BigInt(-twos), d: a.d };
      return { n: logSeries(near) + (twos ? BigInt(twos) * logSeries(whole(2)) : 0n), d: unit };
    }

    function exp(a) {
      if (compare(abs(a), whole(LARGEST_EXPONENT)) > 0) throw new Unchecked("is too large or too small to check");
      const pieces = trunc(abs(a)).n + 1n;
      const x = fixed(a) / pieces;
      let sum = 0n;
      for (let term = unit, k = 1n; term !== 0n; term = (term * x) / unit / k, k += 1n) sum += term;
      return pow({ n: sum, d: unit }, whole(pieces));
    }

    function pow(base, power) {
      if (base.n === 0n) return power.n === 0n ? ONE : power.n > 0n ? ZERO : div(ONE, ZERO);
      if (power.n % power.d !== 0n) return exp(mul(power, ln(base)));
      let result = ONE;
      let square = base;
      for (let left = trunc(abs(power)).n; left > 0n; left >>= 1n) {
        if (Math.abs(size(square)) > LARGEST_EXPONENT) throw new Unchecked("is too large or too small to check");
        if (left & 1n) result = capped(mul(result, square));
        square = capped(mul(square, square));
      }
      return power.n < 0n ? div(ONE, result) : result;
    }

    function median(values) {
      const sorted = [...values].sort(compare);
      return div(add(sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]), whole(2));
    }

    function npv(rate, flows) {
      return flows.reduceRight((later, flow) => capped(div(add(later, flow), add(ONE, rate))), ZERO);
    }

    function xnpv(rate, flowsAndDates) {
      const [flows, days] = halves(flowsAndDates);
      const daily = exp(div(ln(add(ONE, rate)), whole(-365)));
      return total(flows.map((flow, i) => mul(flow, pow(daily, sub(days[i], days[0])))));
    }

    // pv × growth + pmt × annuity + fv = 0
    function level(rate, periods, when) {
      const growth = pow(add(ONE, rate), periods);
      if (rate.n === 0n) return { growth, annuity: periods };
      return { growth, annuity: mul(when.n === 0n ? ONE : add(ONE, rate), div(sub(growth, ONE), rate)) };
    }

    function bounded(rate, presentValue) {
      const margin = mul(add(ONE, abs(rate)), tenTo(TOLERATED_DIGITS - precision));
      if (sign(presentValue(sub(rate, margin))) * sign(presentValue(add(rate, margin))) > 0) {
        throw new Wrong(`states ${show(rate)}, but the present value is not zero at that rate`);
      }
      return rate;
    }

    const order = (a, b) => {
      if (typeof a !== "string" && typeof b !== "string") return compare(settle(number(a)), settle(number(b)));
      return a === b ? 0 : typeof a !== typeof b ? NaN : a < b ? -1 : 1;
    };
    const quotient = (a, b) => floor(settle(div(a, b)));

    // These take their arguments as they are. Those below take numbers.
    const general = {
      cell: ([a]) => a,
      figure: ([a]) => a,
      as: ([a]) => a,
      lt: ([a, b]) => order(a, b) < 0,
      le: ([a, b]) => order(a, b) <= 0,
      gt: ([a, b]) => order(a, b) > 0,
      ge: ([a, b]) => order(a, b) >= 0,
      eq: ([a, b]) => order(a, b) === 0,
      ne: ([a, b]) => order(a, b) !== 0,
      all: (values) => values.every((value) => number(value).n !== 0n),
      any: (values) => values.some((value) => number(value).n !== 0n),
      count: (values) => whole(values.length),
      distinct: (values) => whole(new Set(values.map(show)).size),
      pick(values, rank) {
        const [keys, options] = halves(values);
        const ranked = keys.map((_, i) => i).sort((i, j) => -Math.sign(rank) * order(keys[i], keys[j]) || i - j);
        return options[ranked[Math.abs(rank) - 1]];
      },
    };
    const numeric = {
      add: ([a, b]) => capped(add(a, b)),
      sub: ([a, b]) => capped(sub(a, b)),
      mul: ([a, b]) => capped(mul(a, b)),
      div: ([a, b]) => capped(div(a, b)),
      pow: ([a, b]) => pow(a, b),
      floordiv: ([a, b]) => quotient(a, b),
      mod: ([a, b]) => sub(a, mul(b, quotient(a, b))),
      neg: ([a]) => neg(a),
      abs: ([a]) => abs(a),
      floor: ([a]) => floor(settle(a)),
      ceil: ([a]) => neg(floor(neg(settle(a)))),
      trunc: ([a]) => trunc(settle(a)),
      sqrt: ([a]) => pow(a, { n: 1n, d: 2n }),
      ln: ([a]) => ln(a),
      exp: ([a]) => exp(a),
      round: ([a], places) => round(settle(a), places),
      scale: ([a], power) => mul(a, parse(`1E${power}`)),
      sum: total,
      mean: (values) => div(total(values), whole(values.length)),
      median,
      min: (values) => values.reduce((a, b) => (compare(b, a) < 0 ? b : a)),
      max: (values) => values.reduce((a, b) => (compare(b, a) > 0 ? b : a)),
      sumproduct(values) {
        const [left, right] = halves(values);
        return total(left.map((value, i) => mul(value, right[i])));
      },
      npv: ([rate, ...flows]) => npv(rate, flows),
      xnpv: ([rate, ...rest]) => xnpv(rate, rest),
      irr: (flows, _, stated) => bounded(stated, (rate) => npv(rate, flows)),
      xirr: (values, _, stated) => bounded(stated, (rate) => xnpv(rate, values)),
      pmt([rate, periods, pv, fv, when]) {
        const { growth, annuity } = level(rate, periods, when);
        return neg(div(add(mul(pv, growth), fv), annuity));
      },
      pv([rate, periods, pmt, fv, when]) {
        const { growth, annuity } = level(rate, periods, when);
        return neg(div(add(mul(pmt, annuity), fv), growth));
      },
      fv([rate, periods, pmt, pv, when]) {
        const { growth, annuity } = level(rate, periods, when);
        return neg(add(mul(pv, growth), mul(pmt, annuity)));
      },
    };

    return function work(op, values, param, stated) {
      if (Object.hasOwn(general, op)) return general[op](values, param);
      if (Object.hasOwn(numeric, op)) return numeric[op](values.map(number), param, stated);
      throw new Unchecked("is an operation that this checker does not know");
    };
  }

  const halves = (values) => [values.slice(0, values.length / 2), values.slice(values.length / 2)];

  function number(value) {
    if (typeof value === "string") throw new Wrong(`computes with the text ${show(value)}`);
    return typeof value === "boolean" ? whole(value ? 1 : 0) : value;
  }

  const decode = (value) => (typeof value === "string" ? parse(value) : typeof value === "boolean" ? value : value.text);
  const sizeOf = (value) => (typeof value === "object" ? size(value) : -Infinity);
  const largest = (sizes) => sizes.reduce((a, b) => Math.max(a, b), -Infinity);

  // The size of the largest operand behind a value, as far as its rounding can reach that value.
  function reachOf(op, value, operands, reaches) {
    const own = sizeOf(value);
    if (["floor", "ceil", "trunc", "round", "floordiv", "count", "distinct"].includes(op)) return own;
    const behind = largest(reaches);
    if (own === -Infinity || !["mul", "div", "pow", "sqrt"].includes(op)) return Math.max(own, behind);
    // These keep an operand's relative error, so only the digits that it lost to cancellation count.
    const lost = largest(operands.map((operand, i) => reaches[i] - sizeOf(number(operand)) || 0));
    return Math.max(own, Math.min(behind, own + lost));
  }

  function verify(payload) {
    const work = arithmetic(payload.precision);
    const values = [];
    const reaches = [];
    const agree = (stated, worked, reach) => {
      if (typeof stated !== "object" || typeof worked !== "object") return stated === worked;
      const gap = sub(stated, worked);
      return gap.n === 0n || size(gap) < reach + TOLERATED_DIGITS - payload.precision;
    };
    const counts = { worked: 0, given: 0 };

    // A residual says nothing unless it was worked out at the root, which enters it as a plain value.
    function requireTried(root) {
      const behind = new Set(root.args);
      for (const index of behind) payload.nodes[index].args.forEach((arg) => behind.add(arg));
      const nodes = [...behind].map((index) => payload.nodes[index]);
      if (nodes.some((node) => node.op === "plain" && node.value === root.value)) {
        counts.given -= 1;
      } else if (nodes.some((node) => node.inputs)) {
        throw new Wrong(`states ${show(decode(root.value))}, but its equation was not worked out there`);
      } else {
        throw new Unchecked("has an equation that is out of the trace's sight");
      }
    }

    function step(node) {
      const stated = decode(node.value);
      if (["const", "plain", "label"].includes(node.op)) {
        counts.given += node.op === "plain";
        return [stated, sizeOf(stated)];
      }
      if (!node.args.every((arg) => arg in values)) throw new Wrong("uses a step that does not come before it");
      const operands = node.inputs ? node.inputs.map(decode) : node.args.map((arg) => values[arg]);
      const behind = node.inputs ? operands.map(sizeOf) : node.args.map((arg) => reaches[arg]);
      counts.worked += 1;
      if (node.op === "solve") {
        requireTried(node);
        if (!agree(operands[0], ZERO, behind[0] + 1)) throw new Wrong(`leaves a residual of ${show(operands[0])}`);
        return [stated, sizeOf(stated)];
      }
      const worked = work(node.op, operands, node.param, stated);
      const reach = reachOf(node.op, worked, operands, behind);
      if (!agree(stated, worked, reach)) throw new Wrong(`states ${show(stated)}, but comes to ${show(worked)}`);
      return [worked, reach];
    }

    let unchecked = "";
    payload.nodes.forEach((node, index) => {
      const name = `Step ${index + 1} (${node.name || node.op})`;
      try {
        [values[index], reaches[index]] = step(node);
      } catch (error) {
        if (!(error instanceof Unchecked)) throw new Wrong(`${name} ${error instanceof Wrong ? error.message : "is malformed"}.`);
        // The steps after it can still be checked, from the value that it states.
        unchecked = unchecked || `${name} ${error.message}.`;
        values[index] = decode(node.value);
        reaches[index] = sizeOf(values[index]);
      }
    });
    for (const { node, shift, value } of payload.results) {
      const worked = shift ? mul(values[node], tenTo(shift)) : values[node];
      if (!agree(decode(value), worked, reaches[node] + shift)) {
        throw new Wrong(`The result is stated as ${show(decode(value))}, but comes to ${show(worked)}.`);
      }
    }
    if (unchecked) return { outcome: "not run", detail: unchecked };
    if (!counts.worked) return { outcome: "not run", detail: "The run shows no working to check." };
    const given = counts.given > 0 ? ` Values that the program worked out of sight, and that were taken as given: ${counts.given}.` : "";
    return { outcome: "passed", detail: `Each step agrees in exact fractions.${given}` };
  }

  return function (payload) {
    try {
      if (payload.version !== VERSION) {
        return { outcome: "not run", detail: `This checker reads version ${VERSION}, not ${payload.version}.` };
      }
      return verify(payload);
    } catch (error) {
      if (error instanceof Unchecked) return { outcome: "not run", detail: `A value ${error.message}.` };
      return { outcome: "failed", detail: error instanceof Wrong ? error.message : "The record of the run is malformed." };
    }
  };
})();
