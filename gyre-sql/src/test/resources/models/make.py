"""Trains and exports the models of ModelsTest, and writes what ONNX Runtime answers for each row.

    python make.py FOLDER           small models, on rows that are made up here
    python make.py FOLDER public    larger ones, on the data sets that come with scikit-learn

Each set of rows gets a folder with rows.csv, and NAME.onnx and NAME.csv for each model. A line of NAME.csv has a
value, or a label and the gap between the two best scores. The models in typed-*.onnx take other types than
float32, and typed.csv has their rows and answers.
"""
import copy
import sys
from pathlib import Path

import lightgbm
import numpy as np
import onnx
import onnxmltools
import onnxruntime
import pandas
import xgboost
from onnxmltools.convert.common.data_types import FloatTensorType
from skl2onnx import to_onnx
from sklearn import datasets, ensemble, linear_model, preprocessing, tree
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

PUBLIC = sys.argv[2:] == ["public"]
TREES = dict(n_estimators=20, max_depth=4, random_state=0) if PUBLIC else dict(n_estimators=3, max_depth=2, random_state=0)


def models(kind):
    def pick(module, name, **more):
        return getattr(module, name + kind)(**more)

    def linear():
        return linear_model.LogisticRegression(max_iter=5000) if kind == "Classifier" else linear_model.LinearRegression()

    columns = make_column_transformer((preprocessing.MinMaxScaler(), [2, 0]), remainder=SimpleImputer())
    return {
        "linear": make_pipeline(SimpleImputer(), preprocessing.StandardScaler(), linear()),
        "tree": pick(tree, "DecisionTree", max_depth=TREES["max_depth"] + 1, random_state=0),
        "forest": make_pipeline(SimpleImputer(), preprocessing.StandardScaler(), pick(ensemble, "RandomForest", **TREES)),
        "boosting": make_pipeline(columns, pick(ensemble, "GradientBoosting", **TREES)),
        "histogram": pick(ensemble, "HistGradientBoosting", max_iter=TREES["n_estimators"], max_depth=TREES["max_depth"],
                          learning_rate=0.5),
        "xgboost": pick(xgboost, "XGB", n_jobs=1, **TREES),
        "lightgbm": pick(lightgbm, "LGBM", n_jobs=1, verbose=-1, learning_rate=0.5, **TREES),
    }


def export(name, model, x):
    inputs = [("x", FloatTensorType([None, x.shape[1]]))]
    if name == "xgboost":
        return onnxmltools.convert_xgboost(model, initial_types=inputs)
    if isinstance(model, lightgbm.LGBMModel):
        return onnxmltools.convert_lightgbm(model, initial_types=inputs)
    plain = name in ("tree", "forest") and hasattr(model, "classes_")
    return to_onnx(model, x[:1], options={"zipmap": False} if plain else None, target_opset={"": 17, "ai.onnx.ml": 3})


def run(model, x):
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return session.run(None, {session.get_inputs()[0].name: x})


def gaps(model, x):
    raw = copy.deepcopy(model)
    node = next(node for node in raw.graph.node if node.op_type.endswith("Classifier"))
    for attribute in node.attribute:
        if attribute.name == "post_transform":
            attribute.s = b"NONE"
    if node.output[1] not in [output.name for output in raw.graph.output]:
        raw.graph.output.append(onnx.helper.make_tensor_value_info(node.output[1], onnx.TensorProto.FLOAT, None))
    scores = np.sort(run(raw, x)[[output.name for output in raw.graph.output].index(node.output[1])], axis=1)
    return scores[:, -1] - scores[:, -2]


def write(name, rows, y, kind, shown=None, **more):
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    cells = [["" if np.isnan(v) else np.format_float_positional(v, trim="-") for v in row] for row in rows[:shown]]
    lines = [[f"x{i}" for i in range(rows.shape[1])]] + cells
    (folder / "rows.csv").write_text("".join(",".join(line) + "\n" for line in lines))
    x = rows.astype(np.float32)
    for title, model in (models(kind) | more).items():
        # XGBoost takes no labels but 0, 1 and so on.
        model.fit(x, np.unique(y, return_inverse=True)[1] if title == "xgboost" and kind == "Classifier" else y)
        exported = export(title, model, x)
        onnx.save(exported, folder / f"{title}.onnx")
        answers = np.ravel(run(exported, x[:shown])[0])
        columns = [answers, gaps(exported, x[:shown])] if kind == "Classifier" else [answers]
        (folder / f"{title}.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in zip(*columns)))


def write_typed(rows, y):
    """The rows that are shown lie on the trees' thresholds, where a double and its float32 may part."""
    shown = pandas.DataFrame(rows[:30] + [0, 0, 0.05], columns=["x0", "x1", "x2"]).round(2).astype({"x0": np.int64})
    frame = pandas.DataFrame(rows, columns=shown.columns).astype(shown.dtypes)
    labels = np.digitize(y, [-0.8, 0.8]) * 5 - 5

    def scaled(*steps):
        return make_pipeline(preprocessing.StandardScaler(), *steps)

    def export_typed(name, model, x, y, **options):
        exported = to_onnx(model.fit(x, y), x[:1], **options)
        Path(sys.argv[1], f"typed-{name}.onnx").write_bytes(exported.SerializeToString())
        return exported

    columns = make_column_transformer((preprocessing.StandardScaler(), ["x2", "x0"]), remainder="passthrough")
    plain = dict(options={"zipmap": False})
    answers = shown.copy()
    for name, model, x, target, options in [
        ("logistic", scaled(linear_model.LogisticRegression()), rows, labels, plain),
        ("linear", scaled(linear_model.LinearRegression()), rows, y, {}),
        ("forest", ensemble.RandomForestClassifier(1, max_depth=6, random_state=0), rows, (rows[:, 2] * 10 % 2).astype(int), {}),
        ("frame", scaled(tree.DecisionTreeClassifier(max_depth=4, random_state=0)), frame.astype(np.float32), labels, {}),
        ("mixed", make_pipeline(columns, ensemble.RandomForestClassifier(1, max_depth=4, random_state=0)), frame, labels, {}),
    ]:
        session = onnxruntime.InferenceSession(export_typed(name, model, x, target, **options).SerializeToString())
        feed = {"X": shown.to_numpy()} if x is rows else {c: shown[[c]].to_numpy(x[c].dtype) for c in x}
        answers[name] = np.ravel(session.run(None, feed)[0])
        # scikit-learn rounds to float32 first.
        assert name != "forest" or any(answers[name] != model.predict(feed["X"]))
    answers.to_csv(Path(sys.argv[1], "typed.csv"), index=False)
    export_typed("cut", scaled(linear_model.LinearRegression()), frame, y)
    hot = make_column_transformer((preprocessing.OneHotEncoder(), [0]))
    export_typed("hot", make_pipeline(hot, linear_model.LinearRegression()), (rows % 2 // 1).astype(np.float32), y)


if PUBLIC:
    for name in ("breast_cancer", "iris", "wine", "diabetes"):
        rows, y = getattr(datasets, "load_" + name)(return_X_y=True)
        write(name, rows.round(7), y, "Regressor" if name == "diabetes" else "Classifier")
else:
    random = np.random.default_rng(1)
    rows = np.column_stack([random.integers(18, 90, 400), random.normal(0, 30, 400).round(2), random.integers(0, 40, 400) / 10])
    y = (rows[:, 0] - 54) / 20 + rows[:, 1] / 30 - (rows[:, 2] - 2) + random.normal(0, 0.3, 400)
    write_typed(rows, y)
    rows[random.random(400) < np.where(y > 0, 0.3, 0.05), 1] = np.nan
    write("two", rows, np.where(y > 0, 7, -2), "Classifier", 40)
    write("three", rows, np.array(["low", "middle", "high"])[np.digitize(y, [-0.8, 0.8])], "Classifier", 40)
    write("value", rows, y, "Regressor", 40,
          categories=lightgbm.LGBMRegressor(n_jobs=1, verbose=-1, categorical_column=[0], cat_smooth=1, min_data_per_group=5, **TREES),
          bagged=lightgbm.LGBMRegressor(boosting_type="rf", n_jobs=1, verbose=-1, subsample=0.7, subsample_freq=1, **TREES))
    whole = np.nan_to_num(rows).astype(np.float32)
    onnx.save(to_onnx(MLPClassifier((2,), random_state=0).fit(whole, y > 0), whole[:1]), Path(sys.argv[1], "network.onnx"))
