"""The named corpora: their files and their credit."""

from typing import NamedTuple


class Entry(NamedTuple):
    files: dict[str, str]  # split -> path in a folder laid out like ABSALAB_DATA
    credit: str


_SEMEVAL = "SemEval labels (Pontiki et al., 2014 to 2016)"


def _family(folders: str, credit: str, **files: str) -> dict[str, Entry]:
    """Corpora whose folders hold files of the same names; `{}` stands for the folder's own name."""
    return {
        folder: Entry(
            {split: f"{folder}/{file.format(folder.rpartition('/')[2])}" for split, file in files.items()},
            credit,
        )
        for folder in folders.split()
    }


def _single(folder: str, credit: str, **files: str) -> Entry:
    return _family(folder, credit, **files)[folder]


def _splits(ending: str) -> dict[str, str]:
    return {split: f"{split}.{ending}" for split in ("train", "dev", "test")}


_M_ABSA = " ".join(
    f"m-absa/{domain}/{language}"
    for domain in ("hotel", "coursera", "restaurant")
    for language in ("en", "de", "es", "fr", "zh")
)
_2014 = "Pontiki et al., SemEval-2014 task 4"
_GCAE = f"{_SEMEVAL}, merged by Xue and Li, ACL 2018"
_ARTS = "Xing, Jin et al., EMNLP 2020; generated from the SemEval-2014 test sets"

CATALOGUE: dict[str, Entry] = {
    **_family(
        "e2e/laptop14 e2e/rest14 e2e/rest15 e2e/rest16",
        f"{_SEMEVAL}; tags and splits by Li, Bing, Zhang and Lam, W-NUT 2019",
        train="train.txt",
        dev="dev.txt",
        test="test.txt",
    ),
    "semeval/2014/laptop": _single(
        "semeval/2014", _2014, train="Laptop_Train_v2.xml", test="Laptops_Test_Gold.xml"
    ),
    "semeval/2014/restaurant": _single(
        "semeval/2014", _2014, train="Restaurants_Train_v2.xml", test="Restaurants_Test_Gold.xml"
    ),
    **_family(
        "semeval/2015",
        "Pontiki et al., SemEval-2015 task 12",
        train="ABSA-15_Restaurants_Train_Final.xml",
        test="ABSA15_Restaurants_Test.xml",
    ),
    **_family(
        "semeval/2016",
        "Pontiki et al., SemEval-2016 task 5",
        train="ABSA16_Restaurants_Train_SB1_v2.xml",
        test="EN_REST_SB1_TEST.xml.gold",
    ),
    **_family(
        "asgcn/lap14 asgcn/rest14 asgcn/rest15 asgcn/rest16",
        f"{_SEMEVAL}, as distributed by Zhang, Li and Song, EMNLP 2019",
        train="train.raw",
        test="test.raw",
    ),
    **_family(
        "asgcn/twitter",
        "Dong et al., ACL 2014, as distributed by Zhang, Li and Song, EMNLP 2019",
        train="train.raw",
        test="test.raw",
    ),
    **_family(
        "mams/atsa mams/acsa", "Jiang et al., EMNLP 2019", train="train.xml", dev="val.xml", test="test.xml"
    ),
    **_family(
        "bert-pt/ae/laptop14 bert-pt/ae/rest16 bert-pt/asc/laptop14 bert-pt/asc/rest14",
        f"{_SEMEVAL}; splits by Xu, Liu, Shu and Yu, NAACL 2019",
        train="train.json",
        dev="dev.json",
        test="test.json",
    ),
    **_family("gcae/restaurant-large", _GCAE, train="acsa_train.json", test="acsa_test.json"),
    "gcae/restaurant-large-hard": _single(
        "gcae/restaurant-large", _GCAE, train="acsa_hard_train.json", test="acsa_hard_test.json"
    ),
    **_family(
        "aste-v2/14lap aste-v2/14res aste-v2/15res aste-v2/16res",
        f"{_SEMEVAL}; opinion words by Fan et al., NAACL 2019; triplets by Xu et al., EMNLP 2020",
        train="train_triplets.txt",
        dev="dev_triplets.txt",
        test="test_triplets.txt",
    ),
    **_family("sst", "Socher et al., EMNLP 2013", train="train.txt", dev="dev.txt", test="test.txt"),
    # The source names its files for transfer without target labels: its "test" is the large part.
    **_family(
        "yu-jiang/custrev yu-jiang/laptop yu-jiang/restaurant",
        "Yu and Jiang, EMNLP 2016, from Hu and Liu, KDD 2004, and SemEval-2015",
        train="{}.txttest",
        test="{}.txtdev",
    ),
    "arts/laptop": _single("arts", _ARTS, test="laptop_test_enriched.json"),
    "arts/rest": _single("arts", _ARTS, test="rest_test_enriched.json"),
    **_family(
        "chinese/camera",
        "Peng et al., Knowledge-Based Systems 2018, as distributed with PyABSA; for research only",
        train="{}.train.txt",
        test="{}.test.txt",
    ),
    **_family(
        "dmaste/electronics dmaste/fashion dmaste/beauty dmaste/home",
        "Xu, Yang, Wu, Chen, Zhao and Dai, Findings of ACL 2023",
        **_splits("txt"),
    ),
    **_family("memd/books memd/clothing memd/hotel", "Cai et al., MEMD-ABSA, 2023", **_splits("json")),
    **_family(_M_ABSA, "Wu et al., M-ABSA, 2025; translated from English", **_splits("txt")),
    **_family("asqp/rest15 asqp/rest16", f"{_SEMEVAL}; quads by Zhang et al., EMNLP 2021", **_splits("txt")),
    **_family("acos/laptop", "Cai, Xia and Yu, ACL 2021", **_splits("tsv")),
}

ALIASES = {
    "semeval/2015/restaurant": "semeval/2015",
    "semeval/2016/restaurant": "semeval/2016",
    "arts/restaurant": "arts/rest",
    "acos": "acos/laptop",
    "gcae": "gcae/restaurant-large",
}
