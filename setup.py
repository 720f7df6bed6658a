"""Package metadata. It is not in pyproject.toml because Python 3.7's pip can install that as UNKNOWN-0.0.0."""

import re
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
VERSION = re.findall(r'__version__ = "(.+)"', (HERE / "tf1pipe" / "__init__.py").read_text(encoding="utf-8"))[0]

setup(
    name="tf1pipe",
    version=VERSION,
    description="TensorFlow 1 input pipelines that never hang, drop or mispair a record",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.7",
    packages=find_packages(include=["tf1pipe", "tf1pipe.*"]),
    package_data={"": ["py.typed", "*.html", "*.css", "*.js"]},
    install_requires=[
        "tensorflow>=1.13",
        "numpy>=1.16",
        "pillow>=9.0",
        # TensorFlow 1 fails on import with a later protobuf, and runs on nothing newer than Python 3.7.
        'protobuf>=3.12,<3.21; python_version < "3.8"',
        'protobuf>=3.12; python_version >= "3.8"',
        "google-crc32c>=1.5",
        'fastcrc>=0.5; python_version >= "3.9"',
        "simplejpeg>=1.7",
        # For resample="fast". formats/pictures/fast_resizing.py has the calls of these two releases.
        'cykooz.resizer==2.2.*; python_version < "3.10"',
        'cykooz.resizer==4.*; python_version >= "3.10"',
        "tqdm>=4.50",
        "beautifulsoup4>=4.10",
        "tenacity>=8.0",
        "filelock>=3.12",
        "fissix",  # the doctor words its fixes with it; `run` parses Python 2 with it
    ],
    extras_require={
        "cluster": ["dask[distributed]"],
        "remote": ["fsspec[http]", "s3fs>=2023.1", "gcsfs"],
        "revive": [
            "scipy",
            "tf-slim==1.1.*",
            # TensorFlow has these itself in every release for an older Python.
            'tf_keras; python_version >= "3.9"',
            'tensorflow-estimator<2.16; python_version >= "3.9"',
            "tensorboard",
        ],
        "test": [
            "setuptools",
            "wheel",
            "pytest",
            "pytest-timeout",
            "pytest-xdist",
            "hypothesis",
            "fsspec[http]",
            "matplotlib",
            "pandas",
            "pyyaml",
            "scikit-learn",
            "nbformat",
            "nbclient",
            "ipykernel",
            'playwright; python_version >= "3.9"',
            'dask[distributed]; python_version >= "3.9"',
            's3fs>=2023.1; python_version >= "3.9"',
            'moto[server]; python_version >= "3.9"',
        ],
        "lint": ["ruff", "mypy", "import-linter"],
        "bench": ['tfrecord; python_version >= "3.9"'],
    },
    entry_points={"console_scripts": ["tf1pipe = tf1pipe.cli:main"]},
)
