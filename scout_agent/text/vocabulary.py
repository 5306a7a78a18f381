"""How numbers, scales, units and months are spelled. Commas part entries, spaces part spellings."""

from decimal import Decimal
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: Decimal


def _counted(entries: str, first: int = 1, step: int = 1) -> dict[str, int]:
    return {
        word: first + step * position
        for position, entry in enumerate(entries.split(","))
        for word in entry.split()
    }


def _sized(entries: str) -> dict[str, Decimal]:
    """Each entry is a size and its spellings, in which `_` stands for a space."""
    split = (entry.split() for entry in entries.split(","))
    return {word.replace("_", " "): Decimal(size) for size, *words in split for word in words}


NUMBERS = _counted(
    """zero शून्य, one एक, two दो zwei deux dos, three तीन drei trois tres, four चार vier quatre
    cuatro, five पाँच पांच fünf cinq cinco, six छह छः sechs seis, seven सात sieben siete, eight आठ
    acht huit ocho, nine नौ neun neuf nueve, ten दस zehn dix diez, eleven ग्यारह, twelve बारह zwölf
    douze doce, thirteen तेरह, fourteen चौदह, fifteen पंद्रह, sixteen सोलह, seventeen सत्रह,
    eighteen अठारह, nineteen उन्नीस""",
    first=0,
) | _counted(
    """twenty बीस, thirty तीस, forty चालीस, fifty पचास, sixty साठ, seventy सत्तर, eighty अस्सी,
    ninety नब्बे""",
    first=20,
    step=10,
)
ORDINALS = _counted(
    """first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth, eleventh, twelfth,
    thirteenth, fourteenth, fifteenth, sixteenth, seventeenth, eighteenth, nineteenth, twentieth"""
)
HAN_DIGITS = _counted("零 〇, 一, 二 两 兩, 三, 四, 五, 六, 七, 八, 九", first=0)
# Words that state a figure without being one; a quote may use them where the claim has digits.
IMPLIED = {
    "half": "50% 0.5",
    "quarter": "25%",
    "twice": "2",
    "double": "2",
    "doubled": "2",
    "tripled": "3",
    "decade": "10 years",
    "century": "100 years",
    "pound": "£ lb",
    "pounds": "£ lb",
    "degrees": "°C °F",
}
SCALES = _sized(
    """10 十, 12 dozen, 1e2 hundred सौ 百,
    1e3 thousand thousands हज़ार हजार tausend mille тыс тысяч 千,
    1e4 万 萬, 1e5 lakh lakhs lac लाख,
    1e6 million millions millionen millones millón milhões milioni
    mio mn mln मिलियन млн миллионов,
    1e7 crore crores cr करोड़ करोड, 1e8 亿 億,
    1e9 billion billions bn milliarde milliarden milliard milliards mrd mil_millones
    अरब बिलियन млрд миллиардов,
    1e12 trillion trillions tn trn billionen ट्रिलियन 兆"""
)
SCALE_LETTERS = _sized("1e3 k K, 1e6 m M, 1e9 b B, 1e12 T")  # as in $5m; alone, 5m is a length

_UNITS = {
    "percent": "1 % ％ percent per_cent pct prozent pour_cent por_ciento प्रतिशत फीसदी फ़ीसदी 百分之",
    "points": """1 percentage_point percentage_points pp 个百分点 प्रतिशत_अंक,
        0.01 basis_point basis_points""",
    "power": """1 W watt watts, 1e3 kW kilowatt kilowatts किलोवाट 千瓦 кВт, 1e6 MW MWe MWp megawatt
        megawatts मेगावाट 兆瓦 МВт, 1e9 GW GWe GWp gigawatt gigawatts गीगावाट 吉瓦 ГВт,
        1e12 TW terawatt terawatts""",
    "energy": """1 Wh, 1e3 kWh kilowatt_hour kilowatt_hours 千瓦时, 1e6 MWh megawatt_hour
        megawatt_hours 兆瓦时, 1e9 GWh gigawatt_hour gigawatt_hours, 1e12 TWh terawatt_hours""",
    "length": """1e-9 nm, 1e-3 mm millimetres millimeters 毫米,
        0.01 cm centimetres centimeters 厘米,
        1 m metre metres meter meters मीटर 米, 1e3 km kilometre kilometres kilometer kilometers
        किलोमीटर किमी 公里 千米 км, 0.0254 inch inches, 0.3048 ft foot feet,
        1609.344 mi mile miles""",
    "speed": "1 km/h kph kilometres_per_hour kilometers_per_hour, 1.609344 mph miles_per_hour",
    "mass": """1e-3 mg milligrams, 1 g gram grams, 1e3 kg kilogram kilograms किलोग्राम 公斤 千克,
        1e6 tonne tonnes ton tons tonnen टन 吨, 453.59237 lb lbs""",
    "data": """1 byte bytes, 1024 kB KB KiB kilobyte kilobytes, 1048576 MB MiB megabyte megabytes,
        1073741824 GB GiB gigabyte gigabytes, 1099511627776 TB TiB terabyte terabytes,
        0.125 bit bits""",
    "frequency": "1 Hz hertz, 1e3 kHz, 1e6 MHz megahertz, 1e9 GHz gigahertz",
    "time": """1e-6 µs μs microsecond microseconds, 1e-3 ms millisecond milliseconds 毫秒, 1 s sec
        second seconds सेकंड 秒, 60 min minute minutes मिनट 分钟, 3600 h hr hrs hour hours घंटे 小时,
        86400 day days दिन 天, 604800 week weeks, 2629800 month months महीने 个月,
        31557600 year years साल वर्ष, 315576000 decades""",
    "celsius": "1 °C ℃ degrees_celsius",
    "fahrenheit": "1 °F ℉ degrees_fahrenheit",
    "$": "1 $ US$ USD dollar dollars डॉलर 美元",
    "€": "1 € EUR euro euros यूरो 欧元",
    "£": "1 £ GBP 英镑",
    "₹": "1 ₹ Rs Rs. INR rupee rupees रुपये रुपए रु रु.",
    "¥": "1 ¥ ￥ JPY CNY RMB yen yuan 元 円 日元",
}
UNITS = {
    spelling: Unit(dimension, size)
    for dimension, entries in _UNITS.items()
    for spelling, size in _sized(entries).items()
}
CURRENCIES = "$€£₹¥"

MONTHS = _counted(
    """january jan januar janvier enero janeiro gennaio января जनवरी,
    february feb februar février febrero fevereiro febbraio февраля फ़रवरी फरवरी,
    march mar märz mars marzo março марта मार्च,
    april apr avril abril aprile апреля अप्रैल,
    may mai mayo maio maggio мая मई,
    june jun juni juin junio junho giugno июня जून,
    july jul juli juillet julio julho luglio июля जुलाई,
    august aug août agosto августа अगस्त,
    september sep sept septembre septiembre setembro settembre сентября सितंबर सितम्बर,
    october oct oktober octobre octubre outubro ottobre октября अक्टूबर अक्तूबर,
    november nov novembre noviembre novembro ноября नवंबर नवम्बर,
    december dec dezember décembre diciembre dezembro dicembre декабря दिसंबर दिसम्बर"""
)
