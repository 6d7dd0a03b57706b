// Reads numbers as they are typed, by the rules of callbacks/form_fields.py.
const numbers = (() => {
  const GROUPED_DIGITS = /\b[1-9]\d{0,2}(,\d{3})+\b/g;

  // Returns a text in which each number such as 10,000 is written as 10000.
  function withoutThousands(text) {
    return text.replace(GROUPED_DIGITS, (number) => number.replaceAll(",", ""));
  }

  // Returns the value of a number that may have a decimal comma or a percent sign, or else NaN.
  function read(text) {
    const plain = withoutThousands(text.trim()).replace(",", ".");
    return plain.endsWith("%") ? Number(plain.slice(0, -1)) / 100 : Number(plain);
  }

  return { withoutThousands, read };
})();
