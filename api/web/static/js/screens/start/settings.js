// The options that say how a file is read, as menus. Each choice is [the API's value, its name].

const isSheet = ({ preview }) => typeof preview?.header === "boolean";
const isText = ({ preview }) =>
  !preview?.format || (isSheet({ preview }) && !preview.sheets.length);
const hasEdges = ({ part }) => part === "edges" || part === "graph";
const hasColumns = ({ columns, part }) => columns.length > 0 || part === "tables";
const itself = (value) => [value, value];

/** `isCommon` ones stand beside the file's name, and the others are folded away. */
export const SETTINGS = {
  header: {
    name: "Header",
    isCommon: true,
    applies: isSheet,
    choices: () => [
      [true, "Has a header"],
      [false, "Has no header"],
    ],
  },
  sheet: {
    name: "Sheet",
    isCommon: true,
    applies: ({ preview, part }) => part !== "tables" && preview?.sheets.length > 1,
    choices: ({ preview }) => preview.sheets.map(itself),
  },
  directed: {
    name: "Direction",
    isCommon: true,
    applies: hasEdges,
    choices: () => [
      [true, "One way"],
      [false, "Both ways"],
    ],
  },
  delimiter: {
    name: "Separator",
    applies: isText,
    choices: () => [
      [",", "Comma"],
      [";", "Semicolon"],
      ["\t", "Tab"],
      ["|", "Bar"],
      [" ", "Space"],
    ],
  },
  encoding: {
    name: "Encoding",
    applies: ({ preview }) => !["xlsx", "parquet", "sqlite"].includes(preview?.format),
    choices: () =>
      [
        ...["utf-8", "utf-16-le", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255"],
        ...["cp1256", "cp1257", "mac-roman", "gb18030", "big5", "cp932", "cp949"],
      ].map(itself),
  },
  decimal: {
    name: "Decimal mark",
    applies: hasColumns,
    choices: () => [
      [".", "Point, as in 1.5"],
      [",", "Comma, as in 1,5"],
    ],
  },
  day_first: {
    name: "Dates",
    applies: hasColumns,
    choices: () => [
      [true, "Day first"],
      [false, "Month first"],
    ],
  },
  repeated_edges: {
    name: "Repeated edges",
    applies: hasEdges,
    choices: () => [
      ["sum", "Sum the weights"],
      ["max", "Keep the largest"],
    ],
  },
};
